import numpy as np
import pytest

from eqamx_ros.model.mask import MASK_SIDE, crop_window, cut_crop, paste_mask


@pytest.mark.parametrize("box", [(40, 30, 140, 70), (0, 0, 30, 110), (150, 100, 160, 120)])
def test_a_mask_that_is_cut_out_and_pasted_back_is_where_it_was(box):
    x0, y0, x1, y1 = box
    mask = np.zeros((120, 160), bool)
    mask[y0:y1, x0:x1] = True
    mask[y0 : (y0 + y1) // 2, x0 : (x0 + x1) // 2] = False
    logits = cut_crop(mask * np.uint8(255), box, MASK_SIDE).astype(np.float32) / 25.5 - 5
    pasted = paste_mask(logits, crop_window(box), (160, 120))
    assert (pasted & mask).sum() / (pasted | mask).sum() > 0.97
