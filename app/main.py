from nearbayes.api.application import create_app

app = create_app()
