package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each value arrives as PostgreSQL prints it, with the same bytes from the snapshot and from the stream. */
class ValuesTest {
    /** A type, then values of it. */
    private static final String SAMPLES = """
            boolean | true | false
            smallint | -32768 | 32767
            integer | -2147483648 | 0
            bigint | -9223372036854775808 | 9223372036854775807
            numeric | NaN | Infinity | -Infinity | 3.14000 | -4200 | 0.000000000000000000073 | 1e40 | 0.00
            numeric(45,5) | 1234567890123456789012345678901234567890.54321 | -0.00001 | NaN | 1.5
            real | NaN | Infinity | -Infinity | -0 | 0.1 | 3.4028235e38 | 1e-45
            double precision | NaN | Infinity | -Infinity | -0 | 0.1 | 5e-324 | 1.7976931348623157e308
            text |  | \\N | __debezium_unavailable_value | žluť 🐘 | back\\slash "quoted"
            varchar(3) | abc | é
            varchar | anything
            date | infinity | -infinity | 4713-01-01 BC | 0001-12-31 BC | 0005-02-29 BC | 1582-10-10 | 5874897-12-31
            timestamp | infinity | -infinity | 4713-01-01 00:00:00.000001 BC | 1969-12-31 23:59:59.999999 | 200000-01-01
            timestamp(3) | infinity | -infinity | 2024-02-29 12:00:00.1239 | 1500-01-01 00:00:00.5
            timestamp(6) | 2024-02-29 12:00:00.123456
            timestamptz | infinity | -infinity | 0044-03-15 12:00:00+01 BC | 1880-01-01 00:00:00.25+05:30
            timestamptz(0) | 2024-06-01 10:00:00.6-07
            uuid | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
            bytea | \\x | \\x00ff5c0a
            price | 1.5 | NaN
            small_price | 2
            moment | 2020-01-01 10:00:00.123 | infinity
            char(5) | ab |
            "char" | x
            name | someone
            oid | 4294967295
            mood | glad
            pair | (1,"two words")
            json | {"b": 1,  "a": [1.50]}
            jsonb | {"b": 1,  "a": [1.50]} | null
            xml | <a>b</a>
            int[] | {3,NULL} | {} | {NULL}
            boolean[] | {t,f}
            numeric(4,2)[] | {1.5,NaN}
            real[] | {0.1,-0,Infinity}
            char(2)[] | {a,""}
            jsonb[] | {"[1.50]","null",NULL}
            interval[] | {"1 day",-00:01}
            point[] | {{"(1,2)"}}
            interval minute to second(1) | 1:02.55
            text[] | {"a,b",NULL,"NULL"}
            timestamptz[] | {"2024-06-01 10:00:00-07",infinity}
            bytea[] | {"\\\\x00ff"}
            mood[] | {glad,sad}
            tstzrange | [2024-06-01 10:00:00-07,) | empty
            interval | 0 | 1 year 2 mons 3 days 04:05:06.789 | -1 mons +2 days -00:00:00.000001 | -59.999999 s
            interval | 2562047788:00:54.775807 | -178956970 years -8 mons -2147483648 days -2562047788:00:54.775807
            time | 24:00:00 | 01:02:03.000004
            timetz | 01:02:03+05:30
            money | 1234567.89 | -0.01 | 0 | -92233720368547758.08
            bit(1) | 1
            varbit | 0101 |
            inet | 192.0.2.1/24
            tsvector | a fat cat
            pg_lsn | 0/16B3748
            point | (1,-2.5e-30) | (NaN,Infinity) | (1e22,-0)
            box | (1,2),(3,4.5)
            circle | <(1,2),3>
            line | {1,-1,0}
            lseg | [(1,2),(3,4)]
            path | [(1,2),(3,4)] | ((1,2),(3,4))
            polygon | ((0,0),(1,1),(1,0))
            """;

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void everyTypeIsWholeAndTheSameInSnapshotAndStream() {
        rig.execute("""
                CREATE TYPE mood AS ENUM ('glad', 'sad');
                CREATE TYPE pair AS (n int, words text);
                CREATE DOMAIN price AS numeric(8,2);
                CREATE DOMAIN small_price AS price CHECK (VALUE < 10);
                CREATE DOMAIN moment AS timestamp(2);
                ALTER DATABASE %1$s SET bytea_output = escape;
                ALTER DATABASE %1$s SET IntervalStyle = sql_standard;
                ALTER DATABASE %1$s SET extra_float_digits = -3;
                """.formatted(rig.database.name()));
        StringJoiner columns = new StringJoiner(", ");
        StringBuilder inserts = new StringBuilder("INSERT INTO samples (c8) VALUES (E'\\t\\n\\r\\b\\f\\013\\001');");
        List<String> samples = SAMPLES.lines().toList();
        for (int i = 0; i < samples.size(); i++) {
            List<String> parts = Stream.of(samples.get(i).split("\\|", -1))
                    .map(String::strip)
                    .toList();
            columns.add("c" + i + " " + parts.get(0));
            for (String value : parts.subList(1, parts.size())) {
                inserts.append("INSERT INTO samples (c%d) VALUES ('%s');".formatted(i, value));
            }
        }
        rig.execute("CREATE TABLE samples (" + columns + "); ALTER TABLE samples REPLICA IDENTITY FULL;" + inserts);
        MemoryStore store = rig.capture("samples");
        rig.assertMirrored(store);

        // A keyless row is found by all its bytes, so each delete proves the two forms equal.
        rig.execute("DELETE FROM samples;" + inserts);
        rig.assertMirrored(rig.catchUp(store));
    }

    @Test
    void aTimestampBeyondLockstepsRangeIsUndecodableAndItsRowCanStillBeFound() {
        rig.execute("""
                CREATE TABLE far (id int, plain timestamp, zoned timestamptz);
                ALTER TABLE far REPLICA IDENTITY FULL;
                INSERT INTO far VALUES (1, '294276-12-31 23:59:59.5', '294276-12-31 23:59:59+00')""");
        MemoryStore store = rig.capture("far");
        rig.execute("UPDATE far SET id = 2");

        assertThat(rig.catchUp(store).rows(0)).containsExactly(List.of("2", "<UNDECODABLE>", "<UNDECODABLE>"));
    }

    @Test
    void anArrayOfAnotherShapeIsUndecodableAndItsRowCanStillBeFound() {
        rig.execute("""
                CREATE TABLE grids (id int, square int[], shifted int[]);
                ALTER TABLE grids REPLICA IDENTITY FULL;
                INSERT INTO grids VALUES (1, '{{1,2},{3,4}}', '[0:1]={5,6}')""");
        MemoryStore store = rig.capture("grids");

        rig.execute("UPDATE grids SET id = 2");

        assertThat(rig.catchUp(store).rows(0)).containsExactly(List.of("2", "<UNDECODABLE>", "<UNDECODABLE>"));
        assertThat(store.tables().get(0).altered()).isEmpty();
    }

    @Test
    void unchangedToastOfEveryTypeSurvivesUpdatesAndKeyChanges() {
        rig.execute("""
                CREATE TABLE documents (id int PRIMARY KEY, edition int DEFAULT 3, body text NOT NULL, scan bytea,
                                        data jsonb, numbers int[], ids uuid[], words text[], huge numeric);
                INSERT INTO documents
                SELECT id, 1, string_agg(md5(n::text), ''), decode(string_agg(md5(n::text), ''), 'hex'),
                       jsonb_agg(md5(n::text)), array_agg(hashint4(n)), array_agg(md5(n::text)::uuid),
                       array_agg(md5(n::text)), string_agg(abs(hashint4(n))::text, '')::numeric
                FROM generate_series(1, 3) id, generate_series(1, 3000) n GROUP BY id""");
        MemoryStore store = rig.capture("documents");
        rig.execute("UPDATE documents SET edition = NULL WHERE id = 1; UPDATE documents SET id = 20 WHERE id = 2");
        rig.execute("ALTER TABLE documents REPLICA IDENTITY FULL; UPDATE documents SET edition = 7 WHERE id = 3");

        rig.assertMirrored(rig.catchUp(store));
    }

    @Test
    void aGeneratedColumnIsAlwaysMissing() {
        rig.execute("""
                CREATE TABLE panels (id int PRIMARY KEY, area int GENERATED ALWAYS AS (side * side) STORED, side int);
                INSERT INTO panels (id, side) VALUES (1, 3)""");
        MemoryStore store = rig.capture("panels");
        rig.execute("INSERT INTO panels (id, side) VALUES (2, 4)");

        assertThat(rig.catchUp(store).rows(0))
                .containsExactly(List.of("1", "<MISSING>", "3"), List.of("2", "<MISSING>", "4"));
    }

    @Test
    void rowsCanHaveALabelThatWasAddedLater() {
        rig.execute("""
                CREATE TYPE mood AS ENUM ('glad');
                CREATE TABLE days (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED,
                                   mood mood, moods mood[], note text)""");
        MemoryStore store = rig.capture("days");

        rig.execute("ALTER TYPE mood ADD VALUE 'sad' BEFORE 'glad'; ALTER TYPE mood RENAME TO temper");
        rig.execute("INSERT INTO days (id, mood, moods, note) VALUES (1, 'glad', '{glad}', 'sun')");
        assertThat(rig.catchUp(store).rows(0)).containsExactly(List.of("1", "<MISSING>", "glad", "{glad}", "sun"));

        rig.execute("INSERT INTO days (id, mood, moods, note) VALUES (2, 'glad', '{glad,sad}', 'rain')");
        assertThat(rig.catchUp(store).rows(0).get(1)).containsExactly("2", "<MISSING>", "glad", "{glad,sad}", "rain");
    }

    @Test
    void storedRowsFollowARenamedLabelThoughANewOneTakesItsName() {
        rig.execute("""
                CREATE TYPE mood AS ENUM ('glad', 'sad');
                CREATE TABLE days (id int PRIMARY KEY, mood mood, moods mood[], note text);
                INSERT INTO days VALUES (1, 'sad', '{glad,sad}', 'rain')""");
        MemoryStore store = rig.capture("days");

        rig.execute("ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'; ALTER TYPE mood ADD VALUE 'sad'");

        rig.assertMirrored(rig.catchUp(store));
    }

    @Test
    void changesOnBothSidesOfAnAlterTableHaveTheTypesOfTheirTime() {
        rig.execute("""
                CREATE TABLE plots (id int PRIMARY KEY, gone text, price numeric(6,2), size numeric, code int,
                                    owner text NOT NULL, later int DEFAULT 3)""");
        MemoryStore store = rig.capture("plots");
        rig.execute("INSERT INTO plots VALUES (1, 'here', 1.25, 1.23456789012, 7, 'ann', NULL)");
        rig.execute("UPDATE plots SET later = 5; ALTER TABLE plots ALTER later SET NOT NULL");
        // The statement comes after the look that lets the first two transactions pass.
        store.beforeChange = () -> {
            store.beforeChange = () -> {};
            rig.execute("""
                ALTER TABLE plots DROP gone, ALTER price TYPE numeric(6,1), ALTER size TYPE real, ALTER code TYPE text,
                                  ALTER owner DROP NOT NULL, ADD fence int DEFAULT 40;
                DELETE FROM plots;
                INSERT INTO plots VALUES (2, 1.25, NULL, 'x', NULL, 6)""");
        };
        PostgresTimeouts noHeartbeat =
                new PostgresTimeouts(Duration.ofHours(1), Rig.QUICK.slotWait(), Rig.QUICK.outage());
        Rig.Following following = rig.follow(rig.source(rig.database.url(), noHeartbeat), store);
        Rig.eventually(() -> assertThat(store.flushed()).hasSize(4));
        following.stop();

        // Changes from before the ALTER keep the types of their time.
        assertThat(store.rows(store.flushed().get(1), 0))
                .containsExactly(List.of("1", "here", "1.25", "1.23456789012", "7", "ann", "<NULL>"));
        // No view reads the added column.
        assertThat(store.rows(0)).containsExactly(List.of("2", "1.3", "<NULL>", "x", "<NULL>", "6", "<MISSING>"));
    }

    @Test
    void aFirstSnapshotHasTheColumnsThatTheTableHasByThen() {
        rig.execute(
                "CREATE TABLE plots (id int PRIMARY KEY, gone text, size int); INSERT INTO plots VALUES (1, 'a', 2)");
        MemoryStore store = rig.store("plots");
        rig.execute("ALTER TABLE plots DROP gone, ALTER size TYPE bigint, ADD fence int");

        assertThat(rig.catchUp(store).rows(0)).containsExactly(List.of("1", "2", "<MISSING>"));
        assertThat(store.tables().get(0).relation().schema().names()).containsExactly("id", "size", "fence");
    }
}
