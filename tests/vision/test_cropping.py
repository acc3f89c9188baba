import cv2
import numpy as np
import pytest

from vision.geometry import sample_planes, transform_points
from vision.model.cropping import cut_crop, flip_crop, make_crop


@pytest.mark.parametrize("flip_index", range(4))
@pytest.mark.parametrize("scale", [0.2, 0.6, 1.5])
def test_a_crop_puts_a_point_where_its_transform_says(scale, flip_index):
    image, point = np.full((1500, 2000, 3), 115, np.uint8), np.array([1050.0, 640.0])
    cv2.circle(image, (1050, 640), 20, (255, 255, 255), -1)
    crop = flip_crop(make_crop(np.array([1000.0, 600.0]), 0.4, scale), flip_index)
    moments = cv2.moments(cut_crop(image, crop)[..., 0] - 115.0)
    centroid = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    assert centroid == pytest.approx(transform_points(crop, point), abs=0.15)


def test_planes_are_sampled_bilinearly_and_are_zero_outside():
    planes = np.array([[[0.0, 10], [20, 30]]])
    assert sample_planes(planes, np.array([(0.5, 0.5), (1, 0), (1.5, 1), (-3, 0)]))[:, 0].tolist() == [15, 10, 15, 0]
