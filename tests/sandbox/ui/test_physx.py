"""A PhysX car dropped on the window, tuned, saved, exported and previewed."""

from sandbox import export_physx, load_vehicle
from tests.physx_rules import check_folder, loaded
from tests.places import HATCHBACK
from tests.sandbox.ui.test_files import (  # noqa: F401
    answer,
    drop,
    enter,
    from_menu,
    question,
    tune,
    until,
    window,
    yard,
)


def test_a_dropped_car_that_is_tuned_and_saved_changes_only_that(yard):  # noqa: F811
    with window() as hands:
        drop(hands, *HATCHBACK)
        tune(hands, "engine.peak_torque", 200)
        from_menu(hands, "Save the vehicle as")
        enter(hands, "mine.toml")
        tune(hands, "chassis.mass", 1250)
        from_menu(hands, "Save the vehicle")
    base, drive = map(loaded, HATCHBACK)
    base["RigidBodyParams"]["Mass"], drive["EngineParams"]["PeakTorque"] = 1250, 200
    assert [*map(loaded, export_physx(load_vehicle("mine.toml"), "out").files)] == [base, drive]


def test_the_tune_is_exported_and_previewed_as_a_ghost_or_driven(yard):  # noqa: F811
    with window() as hands:
        tune(hands, "engine.peak_torque", 333)
        hands.wait(30)
        from_menu(hands, "Export to PhysX 5")
        enter(hands, "game")
        check_folder(yard / "game")
        assert loaded(yard / "game" / "EngineDrive.json")["EngineParams"]["PeakTorque"] == 333
        assert "PhysX will not reproduce" in question(hands)
        answer(hands, "Show its ghost")
        (ghost,), player = hands.desk.what_if.ghosts, hands.desk.player
        until(hands, lambda: ghost.tuning)
        assert ghost.tuning.params_of(player).behaviour == "physx"
        assert hands.desk.files.scene.vehicles[0].document.behaviour == "corrected"

        from_menu(hands, "Export to PhysX 5")
        enter(hands, "game")
        assert question(hands).startswith("Replace the files?")
        answer(hands, "Replace")
        answer(hands, "Drive it")
        assert question(hands).startswith("Unsaved changes")
        answer(hands, "Save")
        driven = hands.desk.player.entrant.document
        assert (driven.name, driven.behaviour) == ("Saloon as exported", "physx")
        assert driven.engine.peak_torque == 333
    saved = load_vehicle("car.toml")
    assert (saved.behaviour, saved.engine.peak_torque) == ("corrected", 333)
