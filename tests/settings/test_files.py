import resource

import pytest

from facecase.errors import Unavailable
from facecase.settings.added import added_cameras, save_cameras
from facecase.settings.loading import load_settings
from facecase.settings.pipeline import Camera


def test_a_write_that_finds_no_room_leaves_the_saved_cameras(settings):
    door = {"door": Camera("rtsp://door/live")}
    save_cameras(settings, door)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(Unavailable, match="cannot write"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            save_cameras(settings, door | {"yard": Camera("rtsp://yard/live")})
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert added_cameras(settings) == door
    assert [path.stat().st_mode & 0o777 for path in settings.data_folder.iterdir()] == [0o600]


def test_a_model_and_its_calibration_are_found_beside_the_config_file(tmp_path):
    (tmp_path / "site.toml").write_text('[cells]\nmodel = "own.onnx"\ncalibration = "own.calibration"')
    cells = load_settings(tmp_path / "site.toml").cells
    assert (cells.model, cells.calibration) == (str(tmp_path / "own.onnx"), str(tmp_path / "own.calibration"))
