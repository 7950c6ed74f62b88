"""All that the doctor says of a whole recording, or of a scene that it runs."""

from msgspec.structs import replace

from sandbox.analysis.doctor.finding import Evidence, Finding
from sandbox.analysis.drive.artefacts import verdict_on
from sandbox.analysis.drive.examiner import subject_of
from sandbox.analysis.drive.watch import Watch
from sandbox.documents.scene_file import SceneDocument
from sandbox.errors import InputError
from sandbox.timeline.live import Live
from sandbox.timeline.past.errands import finish
from sandbox.timeline.run import Run
from sandbox.timeline.source import Source

MOST_RETRIALS = 5
_BATCH = 10  # Steps, few enough that a live run still has their frames.


def drive_findings(drive: Source | SceneDocument, seconds: float = 10.0) -> list[Finding]:
    """Examine all of a source, or the first ``seconds`` of a scene.

    What happens again to the same thing is told once. The first warnings are put to the artefact
    test, and the last note is the force budget of the first vehicle's hardest second of slowing.
    """
    watch = watched(drive, seconds)
    source, groups = watch.source, dict[tuple[str, int, str], list[Finding]]()
    for it in watch.findings:
        groups.setdefault((*subject_of(it), it.severity), []).append(it)
    findings, retrials = [], MOST_RETRIALS
    for first, *later in groups.values():
        finding = first
        if later:
            finding = replace(
                first,
                message=f"{first.message} It happened {len(later) + 1} times.",
                evidence=(*first.evidence, Evidence("times", len(later) + 1)),
            )
        if first.severity != "note" and retrials and source.frame(source.steps[-1]).state_hash:
            retrials -= 1
            try:
                finding = finish(verdict_on(source, first)).added_to(finding)
            except InputError as error:  # It names kernels that are not here.
                finding = replace(finding, message=f"{finding.message} Untested: {error}.")
        findings.append(finding)
    if slowing := watch.examiner.slowing:
        name = watch.examiner.vehicles[0].entrant.document.name
        findings.append(slowing.finding(lead=f"{name} slowed hardest here. "))
    if watch.omission:
        findings.append(Finding(kind="not_examined", severity="note", message=watch.omission))
    if isinstance(source, Live) and source.failure:
        step = source.steps[-1]
        findings.append(
            Finding(kind="blow_up", severity="error", message=f"{source.failure}.", step=step)
        )
    return findings


def watched(drive: Source | SceneDocument, seconds: float = 10.0) -> Watch:
    """Return a watch that has seen all of a source, or the first ``seconds`` of a scene."""
    source = drive if isinstance(drive, Source) else Live(Run(drive))
    watch = Watch(source)
    if isinstance(source, Live) and source is not drive:
        for step in range(1, round(seconds * source.document.rate) + 1):
            source.tick()
            if source.failure:
                break
            if step % _BATCH == 0:
                finish(watch.go_on(watch.backlog))
    finish(watch.go_on(watch.backlog))
    watch.examiner.catch_up()
    return watch
