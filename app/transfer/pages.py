from app.access.rules import page_router

router = page_router()
