package dev.lockstep.cli;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Invents the transactions of the live demo: orders are placed, paid, shipped and at last archived. */
final class BusyShop {
    private static final List<String> REGIONS = List.of("north", "east", "south", "west", "islands", "abroad");
    private static final List<String> PRODUCTS =
            List.of("apple", "pear", "plum", "fig", "quince", "melon", "cherry", "peach", "lime", "mango");
    private static final int CUSTOMERS = 60;
    private static final int ORDERS_KEPT = 500;

    private record Order(long id, int customer, int lines) {}

    private final Ingest ingest;
    private final Map<String, SourceTable> tables;
    private final Random random = new Random();
    private final Deque<Order> placed = new ArrayDeque<>();
    private final Deque<Order> paid = new ArrayDeque<>();
    private final Deque<Order> shipped = new ArrayDeque<>();
    private long transaction;

    BusyShop(Ingest ingest) {
        this.ingest = ingest;
        this.tables = ingest.wanted().stream()
                .collect(Collectors.toMap(table -> table.name().name(), table -> table));
    }

    void tradeUntil(CountDownLatch stop) throws InterruptedException {
        ingest.monitor().up();
        ingest.beginSnapshot(ingest.wanted());
        for (int id = 0; id < CUSTOMERS; id++) {
            insert("customers", id, REGIONS.get(skewed(REGIONS.size())));
        }
        ingest.commitSnapshot(Instant.now(), "0");
        while (!stop.await(pauseMillis(), TimeUnit.MILLISECONDS)) {
            transaction++;
            trade();
            ingest.commit(Long.toString(transaction), Instant.now(), Long.toString(transaction));
            ingest.flush();
            ingest.monitor().up();
        }
    }

    /** Business comes in waves. */
    private long pauseMillis() {
        return Math.round(40 + 22 * Math.sin(System.nanoTime() / 4e9)) + random.nextInt(-10, 10);
    }

    private void trade() {
        if (shipped.size() > ORDERS_KEPT) {
            archive(shipped.remove());
        } else if (paid.size() > random.nextInt(10, 40)) {
            shipped.add(mark(paid.remove(), "shipped"));
        } else if (placed.size() > random.nextInt(10, 40)) {
            paid.add(mark(placed.remove(), "paid"));
        } else {
            placed.add(place());
        }
    }

    private Order place() {
        Order order = new Order(transaction, random.nextInt(CUSTOMERS), 1 + random.nextInt(3));
        insert("orders", order.id, order.customer, "placed");
        for (int line = 0; line < order.lines; line++) {
            int product = skewed(PRODUCTS.size());
            insert("items", order.id, line, PRODUCTS.get(product), 1 + random.nextInt(9), (1 + product) + ".45");
        }
        return order;
    }

    private Order mark(Order order, String status) {
        ingest.update(table("orders").number(), null, row("orders", order.id, order.customer, status));
        return order;
    }

    /** A deletion needs only the right key. */
    private void archive(Order order) {
        ingest.delete(table("orders").number(), row("orders", order.id, order.customer, "shipped"));
        for (int line = 0; line < order.lines; line++) {
            ingest.delete(table("items").number(), row("items", order.id, line, "", 0, 0));
        }
    }

    private int skewed(int bound) {
        return Math.min(random.nextInt(bound), random.nextInt(bound + bound / 2));
    }

    private void insert(String table, Object... cells) {
        ingest.insert(table(table).number(), row(table, cells));
    }

    private byte[] row(String table, Object... cells) {
        List<Type> types = table(table).relation().schema().types();
        return RowWriter.rowOf(IntStream.range(0, cells.length)
                .mapToObj(column -> TextForm.parse(types.get(column), cells[column].toString()))
                .toList());
    }

    private SourceTable table(String name) {
        return requireNonNull(tables.get(name));
    }
}
