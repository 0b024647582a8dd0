// Trades a token, typed or in the link's fragment, for a cookie. A fragment such as #/people is where to go afterwards.

const form = document.querySelector("form");
const destination = () => (location.hash.startsWith("#/") ? location.hash : "");

async function signIn(token) {
  const bytes = String.fromCharCode(...new TextEncoder().encode(token.trim()));
  const request = {
    method: "POST",
    headers: { authorization: `Bearer ${bytes}` },
    signal: AbortSignal.timeout(10_000),
  };
  const response = await fetch("/api/session", request).catch(() => null);
  if (response?.ok) return location.replace(`/${destination()}`);
  const problem = response?.status === 401 ? "That token is not right." : "facecase does not answer.";
  form.querySelector(".problem").textContent = problem;
}

function followLink() {
  const token = location.hash.slice(1);
  if (!token || destination()) return;
  history.replaceState(null, "", location.pathname);
  signIn(decodeURIComponent(token));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(form.token.value);
});
addEventListener("hashchange", followLink);
followLink();
