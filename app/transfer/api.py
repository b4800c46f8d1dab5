from app.access.rules import api_router

router = api_router("Import and export")
