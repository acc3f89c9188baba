from dataclasses import replace

import pytest

from engine.errors import CodeError
from engine.rules import Rules
from engine.scoring import BLANK, Feedback
from engine.verdict import Row, evaluate_game
from tests.engine.oracle import Oracle, generate_game, verify_verdict

ANSWER_STATES = {"": "observed", "!": "final", "~": "pending"}


def build_code(text):
    return tuple(BLANK if color == "_" else color for color in text)


def evaluate(lines, secret="", color_names="", rejected=(), **rules):
    """Each line is a guess, then two counts if they are readable, then a key of `ANSWER_STATES`."""
    rows = [
        Row(build_code(line[:4]), Feedback(int(line[5]), int(line[6])) if line[4:] else None, ANSWER_STATES[line[7:]])
        for line in lines
    ]
    return evaluate_game(rows, build_code(secret) or None, Rules(**rules), tuple(color_names), rejected)


@pytest.mark.parametrize(
    ("lines", "secret", "color_names", "expected"),
    [
        ([], "", "", ("possible", ())),
        (["abee 20", "aeee 10"], "abcd", "", ("fair", ())),
        (["abee 20", "aeee 01", "bbbb 20"], "abcd", "", ("wrong_keys", (2, 3))),
        (["abee 20", "abce 00"], "abcd", "", ("fair", ())),
        (["abee 20", "abce 00!"], "abcd", "", ("wrong_keys", (2,))),
        (["abee 00", "abce 30"], "abcd", "", ("wrong_keys", (1,))),
        (["abee 00", "abce 00"], "abcd", "", ("fair", ())),
        (["abee 20", "abce 20~"], "abcd", "", ("unsure", (2,))),
        (["abee 20", "abce 30~"], "abcd", "", ("fair", ())),
        (["abee 20", "abce 01~"], "abcd", "", ("wrong_keys", (2,))),
        (["abee 20", "ab__ 00"], "abcd", "", ("fair", ())),
        (["ab_e 10", "abce 30"], "abcd", "", ("unsure", (1,))),
        (["abee 20"], "", "", ("possible", ())),
        (["abee 20", "abcd 31", "aaaa 01"], "", "", ("contradiction", (2, 3))),
        (["aaaa 10", "bbbb 10", "aaaa 20", "aaaa 10"], "", "", ("contradiction", (3,))),
        (["aaaa 20", "aaaa 10~"], "", "", ("possible", ())),
        (["aaaa 10", "bbbb 10"], "", "", ("possible", ())),
        (["aaaa 10", "bbbb 10"], "", "ab", ("contradiction", (1, 2))),
        (["ab?e 20", "aeee 10"], "abcd", "", ("unsure", (1,))),
        (["abee", "aeee 10"], "", "", ("unsure", (1,))),
        (["ab?e 20", "aeee 30"], "abcd", "", ("wrong_keys", (2,))),
        (["abee 20", "abcd 40"], "", "", ("fair", ())),
        (["abee 11", "abcd 40"], "", "", ("wrong_keys", (1,))),
        (["abee 11", "ab?d 40"], "", "", ("unsure", (2,))),
        (["abee 11", "ab_d 40"], "", "", ("unsure", (2,))),
        (["abee 20", "abcd 40"], "dcba", "", ("other_way_round", ())),
    ],
)
def test_status_and_rows(lines, secret, color_names, expected):
    verdict = evaluate(lines, secret, color_names)
    assert (verdict.status, verdict.rows) == expected


@pytest.mark.parametrize(
    ("lines", "secret", "expected"),
    [
        (["abee 10"], "aacd", "repeats"),
        (["aacd 40"], "", "repeats"),
        (["ab_e 30!"], "ab_d", "blanks"),
        (["ab_d 40!"], "", "blanks"),
        ([], "ab_d", "blanks"),
    ],
)
def test_illegal_code_names_rule(lines, secret, expected):
    verdict = evaluate(lines, secret, allow_repeats=False)
    assert (verdict.status, verdict.violated_rule) == ("illegal_code", expected)


def test_no_repeats_rule_restricts_deduction():
    assert evaluate(["aaaa 20"]).status == "possible"
    assert evaluate(["aaaa 20"], allow_repeats=False).status == "contradiction"


def test_secret_of_wrong_length_is_rejected():
    with pytest.raises(CodeError, match="3 pegs, but the board has 4"):
        evaluate(["abcd 10"], "abc")


@pytest.mark.parametrize(
    ("lines", "secret", "expected"),
    [
        (["abee 02!", "eecd 02!"], "abcd", {"reversed": True, "mirrored": True, "swapped": True}),
        (["aeee 01!", "abce 03!", "bbee 01!", "aacc 02!", "acbd 22!", "eaee 10!"], "abcd", {"swapped": True}),
        (["aeee 20!", "ffee 10!"], "abcd", {"mistyped": True}),
        (["aeee 20!", "abff 20!"], "abcd", {"mistyped": False}),
        (["eeee 40!"], "abcd", {"wrong_code": True}),
        (["eeff 20!", "eeee 20!", "abcd 20!"], "abcd", {"wrong_code": True}),
        (["aaaa 10", "bbbb 10", "cccc 10", "dddd 10", "abce 20"], "abcd", {"incomplete_answer": False}),
        (["aaaa 10", "bbbb 10", "cccc 10", "dddd 10", "abce 21"], "abcd", {}),
        (["aaaa 20", "aaaa 10"], "", {"incomplete_answer": False}),
        (["aaaa 01!", "bbbb 02!"], "", {"swapped": True}),
    ],
)
def test_ambiguities(lines, secret, expected):
    assert {item.kind: item.is_likely for item in evaluate(lines, secret).ambiguities} == expected


def test_reversed_secret_with_one_true_mistake_is_questioned():
    verdict = evaluate(["abee 20!", "aeee 10!", "eeed 10!", "ffff 10!"], "dcba")
    assert (verdict.status, verdict.likely_ambiguity.kind) == ("wrong_keys", "reversed")


def test_rejected_ambiguity_restores_accusation():
    verdict = evaluate(["abee 20", "abcd 40"], "dcba", rejected=["reversed"])
    assert (verdict.status, verdict.rows) == ("wrong_keys", (1, 2))


def test_doubtful_secret_that_equals_a_guess_is_not_cracked():
    assert not evaluate(["eeff 20!", "eeee 20!", "abcd 20!"], "abcd").is_cracked
    assert evaluate(["eeff 00!", "abcd 00"], "abcd").is_cracked


def test_too_many_colors_give_unsure():
    rows = [Row(tuple(guess), Feedback(0, 1)) for guess in ("abcdef", "ghijkl", "mnopqr")]
    assert evaluate_game(rows, None, Rules()).status == "unsure"


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_verdicts_proofs_and_repairs_match_brute_force(first_seed):
    for seed in range(first_seed, first_seed + 100):
        game = generate_game(seed, max_code_count=8000)
        verify_verdict(game, evaluate_game(game.rows, game.secret, game.rules, game.color_names))


def test_oracle_rejects_step_without_its_premises():
    rows = (Row(tuple("aabb"), Feedback(0, 0), "final"), Row(tuple("aacd"), Feedback(3, 0), "final"))
    game = replace(generate_game(0, 100), rows=rows, secret=None, rules=Rules(), color_names=())
    proof = evaluate_game(rows, None, Rules()).proof
    Oracle(game).verify_proof(proof)
    with pytest.raises(AssertionError):
        Oracle(game).verify_proof(replace(proof, steps=(proof.steps[0], replace(proof.steps[1], premises=()))))
