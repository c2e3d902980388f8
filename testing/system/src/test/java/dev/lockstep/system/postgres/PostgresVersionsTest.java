package dev.lockstep.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.cli.Json;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each supported version of PostgreSQL serves a snapshot, a stream and a migration, and what only it can do is followed too. */
class PostgresVersionsTest {
    private static final String ITEMS =
            "SELECT id, tag, name, price, weight, sold, level, day, at, extra, sizes, code, body FROM items";
    private static final String INSERT = """
            INSERT INTO items SELECT n, md5(n::text)::uuid, 'é' || n, n / 3.0, n / 7::float8, n %% 2 = 0, 'low',
              date '2024-02-28' + n, timestamptz '2024-03-31 01:30+02' + n * interval '1 h', jsonb_build_object('n', n), ARRAY[n, NULL],
              int4send(n), (SELECT string_agg(md5(k::text), '') FROM generate_series(1, 200) k)
            FROM generate_series(%d, %d) n""";

    @ParameterizedTest
    @ValueSource(ints = {14, 15, 16, 17, 18})
    void aViewEqualsItsQuery(int version, @TempDir Path folder) throws Exception {
        try (ScratchPostgres server = ScratchPostgres.start(version, Map.of())) {
            ScratchDatabase database = server.createDatabase();
            assertThat(database.column("SHOW server_version").get(0)).startsWith(version + ".");
            database.execute("""
                    CREATE TYPE level AS ENUM ('low', 'high');
                    CREATE TABLE items (id int PRIMARY KEY, tag uuid, name varchar(5), price numeric(8, 2), weight float8, sold bool,
                      level level, day date, at timestamptz, extra jsonb, sizes int[], code bytea, body text,
                      unread float8 GENERATED ALWAYS AS (weight * 2) STORED);
                    INSERT INTO items (id) VALUES (0);
                    """ + INSERT.formatted(1, 2));
            Cli cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW everything AS " + ITEMS);
            String url = database.url();
            if (version >= 18) {
                database.execute("ALTER TABLE items ADD CONSTRAINT named NOT NULL name NOT VALID");
                database.execute("CREATE PUBLICATION given FOR TABLE items WITH (publish_generated_columns = stored)");
                url += "?publication=given";
            }

            cli.catchUp(url);
            assertEqual(cli, database);
            Object identity = cli.status("everything").get("identity");
            database.execute(INSERT.formatted(3, 4)
                    + "; UPDATE items SET id = -id WHERE id = 1; DELETE FROM items WHERE id = 2");
            cli.catchUp(url);
            assertEqual(cli, database);

            database.execute("ALTER TYPE level ADD VALUE 'middle' BEFORE 'high'");
            database.execute("ALTER TABLE items ALTER name TYPE varchar(20), ALTER id TYPE bigint");
            database.execute("UPDATE items SET name = 'a longer name', level = 'middle' WHERE id = 3");
            cli.catchUp(url);
            assertEqual(cli, database);
            assertThat(cli.status("everything")).containsEntry("identity", identity);

            // The names in between show only under a certain plan, which each version's planner must choose.
            database.execute("""
                    ALTER SCHEMA public RENAME TO old; CREATE SCHEMA public; ALTER SCHEMA public RENAME TO shop;
                    CREATE TABLE shop.items (LIKE old.items INCLUDING ALL); INSERT INTO shop.items (id, name, day) VALUES (7, 'new', '2025-01-01');
                    ALTER TABLE shop.items RENAME TO goods; ALTER TABLE shop.goods RENAME day TO made;
                    CREATE SCHEMA scratch; CREATE VIEW scratch.items AS SELECT *, made AS day FROM shop.goods;
                    ALTER DATABASE %s SET search_path = scratch""".formatted(database.name()));
            if (version >= 18) {
                database.execute("ALTER PUBLICATION given ADD TABLE shop.goods");
            }
            cli.catchUp(url);
            assertEqual(cli, database);
        }
    }

    private static void assertEqual(Cli cli, ScratchDatabase database) throws SQLException {
        try (Connection connection = database.connect()) {
            assertThat(cli.jsonLines("show", "everything"))
                    .containsExactlyInAnyOrderElementsOf(Json.answer(connection, ITEMS));
        }
    }
}
