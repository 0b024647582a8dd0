from facecase_services.cli import main

main(prog_name="facecase")
