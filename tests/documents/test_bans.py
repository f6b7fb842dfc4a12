from sqa_prompts import read_statements


def test_a_heading_that_is_a_ban_forbids_its_list(tmp_path):
    lists = "## Do\n\n- Wear gloves\n\n## Don't\n\n- Carry loads\n\n## Storage\n\n- Lock the shed\n"
    (file := tmp_path / "ladders.md").write_text(f"# Ladders\n\n{lists}")
    forces = {each.text: each.forces for each in read_statements([file])}
    assert forces["Wear gloves"] == forces["Lock the shed"] == ("obligation",)
    assert forces["Carry loads"] == ("prohibition",)
