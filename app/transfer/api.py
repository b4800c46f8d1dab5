from fastapi import APIRouter

from app.transfer import device_api, export_api, import_api

router = APIRouter()
for part in (device_api, import_api, export_api):
    router.include_router(part.router)
