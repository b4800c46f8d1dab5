"""A short questionnaire, and answering it by REST."""

from tests.support.site import ok

FINDINGS = "True positive = Correct\nTrue negative = Correct\nFalse positive\nFalse negative"
QUESTIONS = {
    "instructions": "Judge each overlay by itself.",
    "questions": [
        {"name": "Finding", "per": "structure", "type": "choice", "options": FINDINGS},
        {"name": "Safe", "text": "Would you trust it?", "per": "clip", "type": "yes_no"},
        {"name": "Score", "per": "clip", "type": "scale"},
    ],
    "structures": [{"name": "Nerve", "drawn": "nerve"}, {"name": "Pleura"}],
}
USUAL = {"nerve.finding": "true_positive", "pleura.finding": None, "safe": "yes", "score": "7"}


def tasks(study, assessor):
    return [task["id"] for task in assessor.read(f"/studies/{study.id}/assessments")["items"]]


def judge(study, assessor, answers=USUAL, only=None):
    """Submit the same answers for all their clips, or `only` these."""
    for task in (chosen := only or tasks(study, assessor)):
        path = f"/studies/{study.id}/assessments/{task}"
        assessor.read(f"{path}/overlay")
        for question, answer in answers.items():
            ok(assessor.api("PUT", f"{path}/answers/{question}", json={"answer": answer}))
        ok(assessor.api("POST", f"{path}/submit"))
    return chosen
