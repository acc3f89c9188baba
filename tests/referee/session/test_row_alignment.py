from engine.rows import Row
from engine.scoring import BLANK, NO_KEYS, UNSURE
from tests.referee.driver import SessionDriver


def test_hand_over_the_guesses_keeps_the_alignment_of_a_reading_with_an_extra_row():
    driver = SessionDriver()
    driver.wait(1)
    driver.enter_code("rgby")
    driver.play_rows("rgby", "rrww", "ggbb")
    driver.place_guess(3, "wwkk")
    driver.rows = [Row((BLANK,) * 4, NO_KEYS), *driver.rows]
    driver.wait(1)
    driver.is_busy = True
    driver.rows = [Row((UNSURE,) * 4, row.keys) for row in driver.rows]
    assert driver.wait(3) == []
    driver.close()
