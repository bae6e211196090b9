from executa import Executa

app = Executa("{{name}}", version="0.1.0", description="Greets people.")


@app.tool
def greet(name: str) -> dict[str, str]:
    """Greets someone.

    Args:
        name: Who to greet.
    """
    return {"message": f"Hello, {name}!"}


if __name__ == "__main__":
    app.run()
