package dev.lockstep.benchmarks.live;

import dev.lockstep.benchmarks.engine.LockstepStore;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;

/**
 * The live workload, on a server of its own: customers and their orders, all under uuid keys. A sale is one transaction, which
 * inserts two orders and updates two earlier ones that are spread over the whole table.
 */
public final class Shop implements AutoCloseable {
    static final int CHANGES_PER_SALE = 4;
    static final String SALE = "SELECT sell()";
    static final String PUBLICATION = "peers";

    static final String VIEW = "spending";
    static final String QUERY = """
            SELECT c.id, c.name, count(*) AS orders, sum(o.total) AS total
            FROM orders o JOIN customers c ON o.customer = c.id GROUP BY c.id, c.name""";
    static final String FLOW = "CREATE MATERIALIZED VIEW " + VIEW + " AS " + QUERY + ";";

    private static final String SCHEMA = """
            CREATE TABLE customers (id uuid PRIMARY KEY, name text NOT NULL, region int NOT NULL);
            CREATE TABLE orders (
                id uuid PRIMARY KEY, customer uuid NOT NULL, total numeric(12,2) NOT NULL, placed timestamptz NOT NULL, note text);
            CREATE PUBLICATION peers FOR TABLE customers, orders;
            CREATE FUNCTION key(n bigint) RETURNS uuid LANGUAGE sql IMMUTABLE RETURN md5(n::text)::uuid;

            INSERT INTO customers SELECT key(-n), 'customer ' || n, n % 25 FROM generate_series(1, 10000) n;
            INSERT INTO customers VALUES (key(-10001), 'marker', 0);
            CREATE SEQUENCE order_number;
            CREATE FUNCTION place(amount int) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
                INSERT INTO orders
                SELECT key(n), key(-1 - n * 7919 % 10000), n % 99991 / 100.0, now(), 'order ' || n
                FROM (SELECT nextval('order_number') AS n FROM generate_series(1, amount)) numbers;
            END $$;
            CREATE FUNCTION sell() RETURNS void LANGUAGE plpgsql AS $$ DECLARE earlier bigint; BEGIN
                PERFORM place(2);
                -- Other sessions' newest orders may not be committed yet.
                earlier := 1 + abs(hashint8(currval('order_number'))::bigint) % (currval('order_number') - 100);
                UPDATE orders SET total = total + 1 WHERE id = key(earlier);
                UPDATE orders SET total = total + 1 WHERE id = key(earlier + 1);
            END $$""";

    private final ScratchPostgres server = ScratchPostgres.start(Map.of("max_wal_size", "8GB"));
    private final ScratchDatabase database = server.createDatabase();
    private int marks;
    private String endOfLastMark = "";

    /** Has so many orders, and the first mark. */
    Shop(int orders) {
        database.execute(SCHEMA);
        database.execute("SELECT place(" + Math.max(orders, 1000) + ")");
        mark();
        settle();
    }

    ScratchDatabase database() {
        return database;
    }

    /** Commits sales as fast as the server can. */
    void sell(int sales) {
        database.execute("DO $$ BEGIN FOR n IN 1..%d LOOP PERFORM sell(); COMMIT; END LOOP; END $$".formatted(sales));
    }

    /** Commits an order of the customer {@code marker}, by which a reader can tell that it has all the earlier changes. */
    void mark() {
        marks++;
        database.execute("INSERT INTO orders VALUES (gen_random_uuid(), key(-10001), 0, now(), NULL)");
        endOfLastMark =
                String.valueOf(database.column("SELECT pg_current_wal_lsn()").get(0));
    }

    String endOfLastMark() {
        return endOfLastMark;
    }

    int marks() {
        return marks;
    }

    /** Does the server's own chores now, so that they take no core from a reader. */
    void settle() {
        database.execute("VACUUM ANALYZE");
        database.execute("CHECKPOINT");
    }

    /** A figure counts only if the view has the rows that PostgreSQL computes. */
    void requireSameRows(LockstepStore store) throws IOException {
        List<String> shown = Files.readAllLines(store.call("show", VIEW, "--format", "csv"));
        if (!shown.subList(1, shown.size())
                .equals(database.column(
                        "SELECT concat_ws(',', id, name, orders, total) FROM (" + QUERY + ") v ORDER BY id"))) {
            throw new IOException("Lockstep's rows in " + store.folder() + " differ from PostgreSQL's");
        }
    }

    /** Creates a slot that starts here. */
    void createSlot(String name, String plugin) {
        database.execute("SELECT pg_create_logical_replication_slot('%s', '%s')".formatted(name, plugin));
    }

    @Override
    public void close() {
        server.close();
    }
}
