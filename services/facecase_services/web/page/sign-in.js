// Trades a token, typed or in the link's fragment, for a cookie.

const form = document.querySelector("form");

async function signIn(token) {
  const bytes = String.fromCharCode(...new TextEncoder().encode(token.trim()));
  const request = { method: "POST", headers: { authorization: `Bearer ${bytes}` } };
  const response = await fetch("/api/session", request).catch(() => null);
  if (response?.ok) return location.replace("/");
  const problem = response?.status === 401 ? "That token is not right." : "facecase does not answer.";
  form.querySelector(".problem").textContent = problem;
}

function followLink() {
  const token = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  if (token) signIn(decodeURIComponent(token));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(form.token.value);
});
addEventListener("hashchange", followLink);
followLink();
