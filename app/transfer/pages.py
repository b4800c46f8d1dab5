from importlib.util import find_spec

from fastapi import Request, Response

from app.access.rules import StudyResults, page_router
from app.exchange.writing import FORMATS
from app.web.templating import page

router = page_router()


@router.get("/studies/{study}/transfer")
def import_and_export(member: StudyResults, request: Request) -> Response:
    return page(request, "transfer/transfer.html", member=member, formats=FORMATS, has_itk=bool(find_spec("SimpleITK")))
