"""The channels and parameters of each cloth, or of each member of another of the ``SYSTEMS``."""

from functools import partial

from imgui_bundle import imgui

from sandbox.documents.cast import PlacedMember
from sandbox.documents.systems import SystemRow
from sandbox.ui.desk import Desk
from sandbox.ui.fact_sheet import branch, draw_facts, readings_of
from sandbox.ui.parameter_tree import ParameterTree
from sandbox.ui.widgets import explain
from sim.scene.members import RestartMember


class MembersPanel:
    """A section for each member. One that is closed costs nothing."""

    def __init__(self, desk: Desk, system: SystemRow) -> None:
        self._section, self._channels = system.section, system.load().TABLES[system.section]
        self._members = [it for it in desk.source.cast.members if it.system is system]
        self._trees = {it.id: ParameterTree(f"member #{it.id}") for it in self._members}

    def __call__(self, desk: Desk) -> None:
        for member in self._members:
            imgui.push_id(member.id)
            flags = imgui.TreeNodeFlags_.default_open.value * (member is self._members[0])
            is_open = imgui.collapsing_header("###member", flags)
            desk.mark(f"member {member.id}")
            imgui.same_line()
            imgui.text_unformatted(member.name)  # In a label, ## would end it.
            if is_open:
                self._draw_member(desk, member)
            imgui.pop_id()

    def _draw_member(self, desk: Desk, member: PlacedMember) -> None:
        imgui.begin_disabled(not desk.source.editable)
        if imgui.button("Restart"):
            desk.source.submit(RestartMember(member.id))
        imgui.end_disabled()
        explain("Put it back as it was made. Its tuning stays.")
        desk.mark(f"restart member {member.id}")
        rows = desk.frame.table(self._section)
        for row in rows[rows["id"] == member.id]:
            if branch(desk, key := f"channels{member.id}", "Channels"):
                draw_facts(desk, key, readings_of(self._channels, row))
                imgui.tree_pop()
        tree, tuner = self._trees[member.id], desk.tuner
        tree.show(tuner.present(member.id), member.making.params)
        tree.draw(desk, partial(tuner.change, member.id), tuner.refusals(member.id))
