import numpy as np

from app.demo.anatomy import anatomy
from app.geometry.region import rasterise
from app.geometry.shapes import Polygon
from app.imaging.phantom import HEIGHT, WIDTH, Phantom
from app.models.trial import likely_outputs
from app.studies.protocol import ready_made
from app.unet.inference import Segmenter
from app.unet.starter import STARTER


def test_the_starter_is_small_and_finds_the_demos_structures():
    model = Segmenter(STARTER, threads=1)
    assert STARTER.stat().st_size <= 4_000_000
    assert likely_outputs(model.signature.origin, ready_made()["nerve_block"]) == {
        **dict.fromkeys(["c5_c6", "saphenous_nerve", "sciatic_nerve"], 0),
        **dict.fromkeys(["axillary_artery", "femoral_artery"], 1),
    }
    truth, tissues = anatomy("popliteal", ["sciatic_nerve"], np.random.default_rng(99))
    nerve = rasterise([Polygon(type="polygon", points=truth["sciatic_nerve"].path.tolist())], WIDTH, HEIGHT).to_array()
    found = model(Phantom(tissues, 99).picture(0))["nerve"].to_array()
    assert 2 * (found & nerve).sum() / (found.sum() + nerve.sum()) > 0.9
