"""DICOM files made for a test."""

import io

import numpy as np
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset

NAME, PATIENT_ID, BORN = "Planted^Name", "0047110815", "19630412"


def region(left, top, right, bottom, mm=0.1, **more):
    item = Dataset()
    item.RegionLocationMinX0, item.RegionLocationMinY0 = left, top
    item.RegionLocationMaxX1, item.RegionLocationMaxY1 = right, bottom
    item.RegionSpatialFormat = item.RegionDataType = 1
    item.PhysicalUnitsXDirection = item.PhysicalUnitsYDirection = 3
    item.PhysicalDeltaX = item.PhysicalDeltaY = mm / 10
    item.update(more)
    return item


def dataset(frames=None, regions=(), syntax=uid.ExplicitVRLittleEndian, **tags):
    """`frames` is (count, rows, columns) or with three colours; without it, this is a report."""
    made = Dataset()
    made.file_meta = FileMetaDataset()
    made.SOPClassUID = uid.BasicTextSRStorage if frames is None else uid.UltrasoundMultiFrameImageStorage
    made.PatientName, made.PatientID, made.PatientBirthDate = NAME, PATIENT_ID, BORN
    made.SOPInstanceUID, made.InstitutionName = uid.generate_uid(), "Planted Hospital"
    if frames is not None:
        frames = np.asarray(frames)
        made.set_pixel_data(frames if len(frames) > 1 else frames[0], "RGB" if frames.ndim == 4 else "MONOCHROME2", 8)
        made.SequenceOfUltrasoundRegions = list(regions)
    made.update(tags)
    if syntax == uid.RLELossless:
        made.compress(syntax)
    else:
        made.file_meta.TransferSyntaxUID = syntax
    return made


def as_bytes(made):
    made.save_as(buffer := io.BytesIO(), enforce_file_format=True)
    return buffer.getvalue()


def dicom(*args, **kwargs):
    return as_bytes(dataset(*args, **kwargs))


def speckle(frames=1, width=160, height=120):
    return np.random.default_rng().integers(30, 90, (frames, height, width), np.uint8)
