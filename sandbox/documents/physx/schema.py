"""The JSON of NVIDIA's PhysX 5 vehicle samples, under its own key names."""

from typing import Annotated, TypeAlias

import msgspec

from sim.parameters.declare import Rotation
from sim.vehicle.parameters.drive import WheelList

# In millimetres, inertias and torques are a million times what they will be.
Finite: TypeAlias = Annotated[float, msgspec.Meta(ge=-1e30, le=1e30)]
Vector: TypeAlias = tuple[Finite, Finite, Finite]
Curve: TypeAlias = tuple[tuple[Finite, Finite], ...]
Axis: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=5)]  # +x, -x, +y, -y, +z, -z
Numbers: TypeAlias = tuple[Finite, ...]
VectorCurve: TypeAlias = tuple[tuple[Finite, Finite, Finite, Finite], ...]


class _Block(msgspec.Struct, frozen=True, rename="pascal"):
    """Keys that are not listed are ignored, as NVIDIA's loader ignores them."""


class _Axle(_Block, frozen=True):
    wheel_ids: WheelList


class _Frame(_Block, frozen=True):
    lng_axis: Axis
    lat_axis: Axis
    vrt_axis: Axis


class _Scale(_Block, frozen=True):
    scale: Annotated[float, msgspec.Meta(ge=1e-3, le=1e6)]


class _RigidBody(_Block, frozen=True):
    mass: Finite
    moi: Vector = msgspec.field(name="MOI")


class _ResponseRow(_Block, frozen=True):
    throttle: Finite
    response_curve: Curve


class _Response(_Block, frozen=True):
    """How a command reaches the wheels."""

    max_response: Finite
    wheel_response_multipliers: Numbers
    non_linear_response: tuple[_ResponseRow, ...] = ()


class _ClutchResponse(_Block, frozen=True):
    max_response: Finite


class _Ackermann(_Block, frozen=True):
    wheel_ids: tuple[int, int]
    wheel_base: Finite
    track_width: Finite
    strength: Finite


class _Pose(_Block, frozen=True):
    pos: Vector
    quat: Rotation


class _ForWheel(_Block, frozen=True):
    """An entry of a list that has one for each wheel."""

    wheel_id: int


class _Suspension(_ForWheel, frozen=True):
    suspension_attachment: _Pose
    suspension_travel_dir: Vector
    suspension_travel_dist: Finite
    wheel_attachment: _Pose


class _SuspensionState(_Block, frozen=True):
    jounce_calculation_type: Annotated[int, msgspec.Meta(ge=0, le=1)]
    limit_suspension_expansion_velocity: bool


class _Compliance(_ForWheel, frozen=True):
    wheel_toe_angle: Curve
    wheel_camber_angle: Curve
    susp_force_app_point: VectorCurve
    tire_force_app_point: VectorCurve


class _Spring(_ForWheel, frozen=True):
    damping: Finite
    stiffness: Finite
    sprung_mass: Finite


class _LegacySpring(_Spring, frozen=True):
    rest_distance: Finite = 0.0


class _Tire(_ForWheel, frozen=True):
    longitudinal_stiffness: Finite
    lateral_stiffness_x: Finite
    lateral_stiffness_y: Finite
    camber_stiffness: Finite
    rest_load: Finite
    friction_vs_slip: Curve
    tire_load_filter: Curve


class _Wheel(_ForWheel, frozen=True):
    half_width: Finite
    radius: Finite
    mass: Finite
    damping_rate: Finite
    moi: Finite = msgspec.field(name="MOI")


class Base(_Block, frozen=True):
    """``Base.json``."""

    axle_description: Annotated[tuple[_Axle, ...], msgspec.Meta(min_length=1, max_length=20)]
    frame: _Frame
    scale: _Scale
    rigid_body_params: _RigidBody
    brake_command_response_params: _Response
    handbrake_command_response_params: _Response
    steer_command_response_params: _Response
    ackermann_params: _Ackermann
    suspension_params: tuple[_Suspension, ...]
    suspension_state_calculation_params: _SuspensionState
    suspension_compliance_params: tuple[_Compliance, ...]
    suspension_force_params: tuple[_Spring, ...]
    tire_force_params: tuple[_Tire, ...]
    wheel_params: tuple[_Wheel, ...]
    suspension_force_legacy_params: tuple[_LegacySpring, ...] = ()


class _Autobox(_Block, frozen=True):
    up_ratios: Numbers
    down_ratios: Numbers
    latency: Finite


class _Engine(_Block, frozen=True):
    torque_curve: Curve
    peak_torque: Finite
    idle_omega: Finite
    max_omega: Finite
    damping_rate_full_throttle: Finite
    damping_rate_zero_throttle_clutch_engaged: Finite
    damping_rate_zero_throttle_clutch_disengaged: Finite
    moi: Finite = msgspec.field(name="MOI")


class _Gearbox(_Block, frozen=True):
    neutral_gear: Annotated[int, msgspec.Meta(ge=0, le=31)]
    ratios: Numbers
    final_ratio: Finite
    switch_time: Finite


class _Differential(_Block, frozen=True):
    torque_ratios: Numbers
    ave_wheel_speed_ratios: Numbers


class _FourWheel(_Differential, frozen=True):
    front_wheel_ids: tuple[int, int]
    rear_wheel_ids: tuple[int, int]
    center_bias: Finite
    center_target: Finite
    front_bias: Finite
    front_target: Finite
    rear_bias: Finite
    rear_target: Finite
    rate: Finite


class _Tank(_Differential, frozen=True):
    tank_tracks: tuple[tuple[int, ...], ...]


class _Clutch(_Block, frozen=True):
    accuracy_mode: Annotated[int, msgspec.Meta(ge=0, le=1)]
    estimate_iterations: int


class EngineDrive(_Block, frozen=True):
    """``EngineDrive.json``."""

    autobox_params: _Autobox
    clutch_command_response_params: _ClutchResponse
    engine_params: _Engine
    gearbox_params: _Gearbox
    multi_wheel_differential_params: _Differential
    clutch_params: _Clutch
    four_wheel_differential_params: _FourWheel | None = None
    tank_differential_params: _Tank | None = None


class DirectDrive(_Block, frozen=True):
    """``DirectDrive.json``."""

    throttle_command_response_params: _Response
