"""The program that chooses the visual words' bit tests."""
import re


def test_bits_fitted_to_another_building_are_as_good_as_the_built_in_ones(program):
    chosen, *reports = program("tests/tools/fit_word_bits")("sim:frames=100").stdout.splitlines()
    assert len(set(chosen.split(", "))) == 30
    (votes, rarity), (built_in_votes, built_in_rarity) = (
        map(float, re.findall(r"[\d.]+", report)) for report in reports)
    assert votes > 10 and votes * rarity > 0.7 * built_in_votes * built_in_rarity
