package dev.lockstep.core.function;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.Transaction;
import dev.lockstep.core.query.QueryResult;
import dev.lockstep.format.Manifest;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Row;
import dev.lockstep.revisions.StoreReader;
import dev.lockstep.spi.function.UserFunction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An engine with customers and orders, beside a plain model of them that remembers each transaction's state. */
final class Shop implements AutoCloseable {
    static final String TABLES = """
            CREATE TABLE customers (id int PRIMARY KEY, name text, credit int NOT NULL);
            CREATE TABLE orders (id int PRIMARY KEY, customer int, total int NOT NULL);
            """;

    private record Order(int customer, int total) {}

    private record Tables(Map<Integer, Integer> credit, Map<Integer, Order> orders) {}

    private final Map<Integer, Integer> credit = new HashMap<>();
    private final Map<Integer, Order> orders = new HashMap<>();
    private final Map<String, Tables> after = new HashMap<>();
    private final Random random;

    final List<String> notices = new CopyOnWriteArrayList<>();
    Path folder;
    FlowEngine engine;

    Shop(Path root, long seed, String views, UserFunction... functions) {
        random = new Random(seed);
        folder = root.resolve("store");
        open(functions);
        engine.activate(TABLES + views);
    }

    private void open(UserFunction... functions) {
        engine =
                FlowEngine.at(folder).functions(functions).notices(notices::add).open();
    }

    void restart(UserFunction... functions) {
        engine.close();
        open(functions);
    }

    /** Goes on with the files as a kill would leave them, so that all since the last clean stop is replayed. */
    void killAndRestart(UserFunction... functions) throws IOException {
        Path copy = folder.resolveSibling(folder.getFileName() + "k");
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(each -> Files.isDirectory(each) || Files.isRegularFile(each))
                    .toList()) {
                Files.copy(file, copy.resolve(folder.relativize(file)), StandardCopyOption.COPY_ATTRIBUTES);
            }
        }
        folder = copy;
        restart(functions);
    }

    void commit(Consumer<Transaction> changes) {
        String id = "t" + (after.size() + 1);
        try (Transaction transaction = engine.manualSource().begin()) {
            changes.accept(transaction);
            transaction.commit(id);
        }
        after.put(id, new Tables(Map.copyOf(credit), Map.copyOf(orders)));
    }

    /** Each transaction changes both tables, so that a lookup at any other version would be seen. */
    void trade(int transactions) {
        for (int i = 0; i < transactions; i++) {
            commit(changes -> {
                changeCustomer(changes);
                IntStream.range(0, 1 + random.nextInt(3)).forEach(unused -> changeOrder(changes));
            });
        }
    }

    private void changeCustomer(Transaction changes) {
        int id = random.nextInt(4);
        int amount = 1 + random.nextInt(1000);
        if (credit.put(id, amount) == null) {
            changes.insert("customers", id, "new", amount);
        } else if (random.nextInt(6) == 0) {
            credit.remove(id);
            changes.delete("customers", id);
        } else {
            changes.update("customers", id, "changed", amount);
        }
    }

    private void changeOrder(Transaction changes) {
        int id = random.nextInt(8);
        Order order = new Order(random.nextInt(4), random.nextInt(100));
        if (orders.put(id, order) == null) {
            changes.insert("orders", id, order.customer(), order.total());
        } else if (random.nextBoolean()) {
            orders.remove(id);
            changes.delete("orders", id);
        } else {
            changes.update("orders", id, order.customer(), order.total());
        }
    }

    /** What {@link TestOperator#headroom} of a version should give after a transaction. */
    Map<Integer, Long> headroomAfter(String transaction, int version) {
        Tables tables = after.get(transaction);
        Map<Integer, Long> room = new HashMap<>();
        for (Order order : tables.orders().values()) {
            room.putIfAbsent(order.customer(), (long) version * tables.credit().getOrDefault(order.customer(), 0));
            room.merge(order.customer(), (long) -order.total(), Long::sum);
        }
        return room;
    }

    Map<Integer, Long> headroomNow(int version) {
        return headroomAfter("t" + after.size(), version);
    }

    static Map<Integer, Long> headroomIn(Iterable<Row> rows) {
        Map<Integer, Long> room = new HashMap<>();
        rows.forEach(row -> assertThat(room.put(row.getInt("customer"), row.getLong("room")))
                .isNull());
        return room;
    }

    Manifest newest(String view) {
        try (RelationalRevision revision = StoreReader.open(folder).newest(view)) {
            return revision.manifest();
        }
    }

    void awaitCaughtUp(String view) {
        await().until(() -> newest(view).version() == newest("all_orders").version());
    }

    List<String> query(String sql) {
        List<String> rows = new ArrayList<>();
        try (QueryResult result = engine.query(sql)) {
            result.forEach(row ->
                    rows.add(row.toMap().values().stream().map(String::valueOf).collect(joining(", "))));
        }
        return rows;
    }

    @Override
    public void close() {
        engine.close();
    }
}
