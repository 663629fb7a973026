import pytest

ARC = "CIRCULARSTRING(0 0,1 1,2 0)"


@pytest.fixture(autouse=True)
def places(db, create_extension):
    create_extension("postgis")
    db.execute("create table places (id int primary key, name text, shape geometry, area geography)")
    db.execute("select rowcast.track('places', strict => true)")


def test_a_shape_that_geojson_cannot_express_is_text_and_the_other_columns_are_whole(db, events):
    db.execute("insert into places values (1, 'Well', 'POINT(1 2)'), (2, 'Bend', %s)", [ARC])
    db.execute("update places set shape = shape, name = name")
    db.execute("update places set shape = %s where id = 1", [ARC])
    arc = db.execute("select shape::text from places where id = 2").fetchone().shape
    point = {"type": "Point", "coordinates": [1, 2]}
    assert events() == [
        ("places.created", {"id": 1, "name": "Well", "shape": point, "area": None}, False),
        ("places.created", {"id": 2, "name": "Bend", "shape": arc, "area": None}, True),
        ("places.updated", {"id": 1, "name": "Well", "shape": arc, "area": None}, True),
    ]


def test_long_lines_are_cut_or_dropped(db, events):
    db.execute(
        """insert into places
           select points, 'Road', line, line::geography from unnest('{5000, 200000}'::int[]) points, lateral (
               select st_makeline(st_point(n % 90, n % 80) order by n) as line
               from generate_series(1, points) n) l"""
    )
    (_, cut, _), (_, dropped, _) = events()
    assert cut["shape"]["coordinates"] == [[n, n] for n in range(1, 26)]
    assert dropped == {"id": 200000, "name": "Road", "area": dropped["area"], "_truncated": True}
    assert len(cut["area"]) == len(dropped["area"]) == 1000
