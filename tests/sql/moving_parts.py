"""Every way in which a table, its triggers, its marks and Rowcast's own rows can come apart.

`Shop` plays them on a real database. It knows which columns hold secrets without asking Rowcast, and
the application that it plays writes SECRET into those and no others.
"""

import subprocess
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

import psycopg

from rowcast.adapters.postgres.migrator import migrate

SECRET = "HUSH"
MOVES = {}


def move(weight):
    def register(method):
        MOVES[method] = weight
        return method

    return register


@dataclass
class Table:
    name: str
    # Present names, each with the option that hides it: exclude, redact, "unasked" or None.
    columns: dict = field(default_factory=dict)


class Shop:
    def __init__(self, db, url, binaries, rng):
        self.db, self.url, self.binaries, self.rng = db, url, binaries, rng
        self.numbers = count(1)
        self.history = []
        self.has_lost_notes = False
        # Whether a column was hidden for its name since a worker's last look. Only a note knows of it.
        self.has_new_notes = False
        self.uses_include = rng.random() < 0.25
        self.redacts_by_name = rng.random() < 0.5
        pin = "api_token" if self.redacts_by_name else "pin"
        self.tables = [Table("t", {"note": None, "ssn": "exclude", "city": None, pin: "redact"})]
        partitioning = "partition by range (id)" if rng.random() < 0.25 else ""
        self.run(
            f"create table t (gone int, id int primary key, note text, ssn text, city text, {pin} text) "
            f"{partitioning}; alter table t drop gone"
        )
        if partitioning:
            self.run("create table part partition of t for values from (0) to (100000)")
        self.run("select rowcast.track('t', redact => '{}')")
        self.keep_rowcast_rows()
        self.track_again()

    def run(self, statement):
        self.history.append(statement)
        return self.db.execute(statement)

    def values(self, query):
        return [row[0] for row in self.db.execute(query)]

    def new_name(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def any_table(self):
        return self.rng.choice([self.tables[0], *self.tables])

    def shuffled_columns(self, table):
        return ", ".join(self.rng.sample(["id", *table.columns], len(table.columns) + 1))

    def write(self, table):
        """What the application does. Says whether it was recorded."""
        (before,) = self.values("select count(*) from rowcast.inbox")
        row = next(self.numbers)
        values = {name: f"'{SECRET if hidden else 'plain'}'" for name, hidden in table.columns.items()}
        changes = "".join(f", {name} = {value} || '2'" for name, value in values.items())
        self.db.execute(
            f"insert into {table.name} ({', '.join(['id', *values])}) "
            f"values ({', '.join([str(row), *values.values()])}); "
            f"update {table.name} set id = id + 50000 {changes} where id = {row}; "
            f"delete from {table.name} where id <> {row + 50000}"
        )
        self.history.append(f"-- write to {table.name}")
        return self.values("select count(*) from rowcast.inbox") > [before]

    def faults(self):
        return self.db.execute("select * from rowcast.table_faults()").fetchall()

    def dump(self, *options):
        self.history.append(f"-- pg_dump {' '.join(options)}")
        command = [self.binaries / "pg_dump", *options, self.url]
        return subprocess.run(command, check=True, capture_output=True).stdout

    def load(self, dump):
        """As psql does by default, it goes on after an error."""
        self.history.append("-- load the dump")
        subprocess.run([self.binaries / "psql", "-Xq", self.url], input=dump, check=True, capture_output=True)

    def triggers(self, table):
        return self.db.execute(
            "select quote_ident(tgname) as name, pg_get_triggerdef(oid) as definition from pg_trigger "
            f"where tgrelid = '{table.name}'::regclass and not tgisinternal order by tgname"
        ).fetchall()

    # Columns

    @move(2)
    def add_plain_column(self):
        table, name = self.any_table(), self.new_name("extra")
        self.run(f"alter table {table.name} add {name} text")
        table.columns[name] = None

    @move(4)
    def add_shadow_column(self):
        """As an online migration tool does: it adds a column named after another, and fills it."""
        table = self.any_table()
        sources = [name for name in table.columns if name in self.hidden_at_track]
        # Rowcast can only learn of the new column while it is recording.
        if sources and self.write(table):
            name = f"{self.new_name('_tool')}_new_{self.rng.choice(sources)}"
            self.run(f"alter table {table.name} add {name} text")
            table.columns[name] = "unasked"
            self.has_new_notes = True
            self.write(table)

    @move(1)
    def add_column_named_like_a_secret(self):
        table = self.any_table()
        if self.redacts_by_name and self.write(table):
            name = self.new_name("password")
            self.run(f"alter table {table.name} add {name} text")
            table.columns[name] = "unasked"
            self.has_new_notes = True
            self.write(table)

    def rename(self, table, old, new):
        self.run(f"alter table {table.name} rename {old} to {new}")
        table.columns[new] = table.columns.pop(old)

    @move(6)
    def rename_column(self):
        table = self.any_table()
        self.rename(table, self.rng.choice(list(table.columns)), self.new_name("c"))

    @move(2)
    def swap_column_names(self):
        """Once its marks are gone, only a worker's earlier look can tell that a familiar name has moved."""
        table = self.tables[0]
        if len(table.columns) > 1 and len(self.tables) == 1 and not self.faults():
            one, other = self.rng.sample(list(table.columns), 2)
            for old, new in [(one, "spare"), (other, one), ("spare", other)]:
                self.rename(table, old, new)
            self.worker_looks()

    @move(2)
    def drop_column(self):
        table = self.any_table()
        if len(table.columns) > 2:
            name = self.rng.choice(list(table.columns))
            self.run(f"alter table {table.name} drop {name}")
            del table.columns[name]

    @move(1)
    def retype_column(self):
        table = self.any_table()
        name = self.rng.choice(list(table.columns))
        self.run(f"alter table {table.name} alter {name} type varchar(40) using {name} || ''")

    # Tables

    @move(4)
    def copy_table(self):
        source = self.any_table()
        copy = replace(source, name=self.new_name("copy"), columns=dict(source.columns))
        self.run(
            self.rng.choice(
                [
                    f"create table {copy.name} (like {source.name} including all)",
                    f"create table {copy.name} as select {self.shuffled_columns(source)} from {source.name}",
                ]
            )
        )
        self.tables.append(copy)
        if self.rng.random() < 0.75:
            for trigger in self.triggers(source):
                self.run(trigger.definition.replace(f" ON public.{source.name} ", f" ON {copy.name} "))
        if self.rng.random() < 0.5:
            self.swap_tables(-1)

    @move(1)
    def swap_tables(self, position=None):
        """The first table is always the one that the application calls t."""
        if len(self.tables) > 1:
            position = position or self.rng.randrange(1, len(self.tables))
            old, new = self.tables[0], self.tables[position]
            old_name = self.new_name("old")
            self.run(f"alter table t rename to {old_name}; alter table {new.name} rename to t")
            old.name, new.name = old_name, "t"
            self.tables[0], self.tables[position] = new, old

    @move(2)
    def drop_table(self):
        if len(self.tables) > 1:
            self.run(f"drop table {self.tables.pop(self.rng.randrange(1, len(self.tables))).name}")

    @move(1)
    def rewrite_or_empty_table(self):
        self.run(f"{self.rng.choice(['vacuum full', 'truncate'])} {self.any_table().name}")

    @move(2)
    def replace_partition(self):
        """The new partition has its columns in another order. The old one lives on as a table."""
        table = self.any_table()
        for old in self.values(f"select relid::text from pg_partition_tree('{table.name}') where level = 1"):
            new = self.new_name("part")
            self.run(
                f"create table {new} as select {self.shuffled_columns(table)} from {old}; "
                f"alter table {new} alter id set not null; alter table {table.name} detach partition {old}; "
                f"alter table {table.name} attach partition {new} for values from (0) to (100000)"
            )
            self.tables.append(Table(old, dict(table.columns)))

    # Triggers and marks

    @move(3)
    def change_trigger(self):
        table = self.any_table()
        for trigger in self.triggers(table)[:1]:
            drop = f"drop trigger {trigger.name} on {table.name}"
            changes = [
                drop,
                f"{drop}; {trigger.definition}",
                f"alter table {table.name} disable trigger user",
                f"alter table {table.name} enable trigger user",
                f"alter trigger {trigger.name} on {table.name} rename to {self.new_name('a')}",
            ]
            self.run(self.rng.choice(changes))

    @move(3)
    def drop_marks(self):
        marks = self.values(
            "select stxnamespace::regnamespace || '.' || quote_ident(stxname) from pg_statistic_ext "
            f"where stxrelid = '{self.any_table().name}'::regclass order by stxname"
        )
        for mark in self.rng.sample(marks, self.rng.choice([min(1, len(marks)), len(marks)])):
            self.run(f"drop statistics {mark}")

    # Rowcast's own rows

    @move(3)
    def empty_rowcast_tables(self):
        """A test cleaner empties them all, and a person may empty one."""
        everything = self.values("select 'rowcast.' || tablename from pg_tables where schemaname = 'rowcast'")
        chosen = self.rng.choice([everything, ["rowcast.trackings"], ["rowcast.later_secrets"]])
        self.has_lost_notes |= self.has_new_notes and "rowcast.later_secrets" in chosen
        self.db.execute(f"truncate {', '.join(chosen)} cascade")
        self.history.append(f"-- truncate {chosen[0] if len(chosen) == 1 else 'all of rowcast'}")

    @move(2)
    def restore_rowcast_rows(self):
        """A data-only dump brings back the rows of an earlier moment."""
        table = self.rng.choice(["rowcast.trackings", "rowcast.later_secrets"])
        self.has_lost_notes |= self.has_new_notes and table == "rowcast.later_secrets"
        self.run(f"truncate {table}")
        with self.db.cursor().copy(f"copy {table} from stdin") as copy:
            copy.write(self.earlier_rows[table])
        self.history.append("-- restore its earlier rows")

    def keep_rowcast_rows(self):
        self.earlier_rows = {}
        for table in ("rowcast.trackings", "rowcast.later_secrets"):
            with self.db.cursor().copy(f"copy {table} to stdout") as copy:
                self.earlier_rows[table] = b"".join(map(bytes, copy))

    # Dumps

    @move(1)
    def restore_database(self):
        options = self.rng.choice([[], ["--schema-only"]])
        self.has_lost_notes |= self.has_new_notes and bool(options)
        dump = self.dump(*options)
        self.run("drop schema rowcast cascade")
        self.run(f"drop table {', '.join(self.values(ALL_TABLES))}")
        self.load(dump)

    @move(1)
    def restore_rowcast_schema(self):
        """Dropping the schema takes the triggers along, and its dump does not hold them."""
        dump = self.dump("--schema=rowcast")
        self.run("drop schema rowcast cascade")
        self.load(dump)

    @move(2)
    def restore_table(self):
        table = self.any_table()
        family = self.values(f"select relid::text from pg_partition_tree('{table.name}')") or [table.name]
        dump = self.dump(*(f"--table={name}" for name in family))
        self.run(f"drop table {table.name}")
        self.load(dump)

    # What Rowcast and its operator do meanwhile

    @move(4)
    def worker_looks(self):
        self.run("select rowcast.refresh_captures()")
        if self.values(IS_WATCHED) == [True]:
            self.has_new_notes = False

    @move(1)
    def migrate(self):
        self.history.append("-- migrate")
        migrate(self.url)

    @move(2)
    def track_again(self):
        """As the application's migration would. It names the columns that it hid, but not a tool's."""
        columns = self.tables[0].columns
        for name, option in columns.items():
            # With its note gone and its name changed, only the caller of `track` knows what it holds.
            is_unasked = option == "unasked" or (option == "redact" and self.redacts_by_name)
            if is_unasked and self.has_lost_notes and not name.startswith(("_tool", "password", "api_token")):
                columns[name] = "exclude"

        def named(*options):
            return f"'{{{','.join(name for name, option in columns.items() if option in options)}}}'"

        if self.uses_include:
            options = f"include => '{{id}}'::text[] || {named(None, 'redact')}"
        else:
            options = f"exclude => {named('exclude')}"
        if not self.redacts_by_name:
            options += f", redact => {named('redact')}"
        self.run(f"select rowcast.track('t', resource => 't', {options})")
        self.hidden_at_track = [name for name, option in columns.items() if option in ("exclude", "redact")]

    @move(1)
    def track_another_table(self):
        name = self.new_name("other")
        self.run(f"create table {name} (id int, ssn text); select rowcast.track('{name}')")

    @move(1)
    def backfill(self):
        with suppress(psycopg.errors.InvalidParameterValue):
            self.run(f"select rowcast.backfill_batch('{self.any_table().name}', null, 10)")

    @move(3)
    def paste_a_cure(self):
        if faults := self.faults():
            self.run(self.rng.choice(faults).cure)

    def mend(self):
        self.migrate()
        for _ in range(len({fault.table_name for fault in self.faults()}) + 1):
            self.paste_a_cure()


IS_WATCHED = "select rowcast.tracked_relation(id) is not null from rowcast.trackings where resource = 't'"
ALL_TABLES = "select tablename from pg_tables where schemaname = 'public'"
