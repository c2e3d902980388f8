package dev.lockstep.cli.internal.run;

import dev.lockstep.core.ManualSource;
import dev.lockstep.core.Transaction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Invents the transactions of the live demo: orders are placed, paid, shipped and at last archived. */
final class BusyShop {
    private static final List<String> REGIONS = List.of("north", "east", "south", "west", "islands", "abroad");
    private static final List<String> PRODUCTS =
            List.of("apple", "pear", "plum", "fig", "quince", "melon", "cherry", "peach", "lime", "mango");
    private static final int CUSTOMERS = 60;
    private static final int ORDERS_KEPT = 500;

    private record Order(long id, int customer, int lines) {}

    private final ManualSource source;
    private final Random random = new Random();
    private final Deque<Order> placed = new ArrayDeque<>();
    private final Deque<Order> paid = new ArrayDeque<>();
    private final Deque<Order> shipped = new ArrayDeque<>();
    private long transaction;

    BusyShop(ManualSource source) {
        this.source = source;
    }

    void tradeUntil(CountDownLatch stop) throws InterruptedException {
        commit(this::addCustomers);
        while (!stop.await(pauseMillis(), TimeUnit.MILLISECONDS)) {
            commit(this::trade);
        }
    }

    private void commit(Consumer<Transaction> work) {
        transaction++;
        try (Transaction changes = source.begin()) {
            work.accept(changes);
            changes.commit(Long.toString(transaction));
        }
    }

    /** Business comes in waves. */
    private long pauseMillis() {
        return Math.round(40 + 22 * Math.sin(System.nanoTime() / 4e9)) + random.nextInt(-10, 10);
    }

    private void addCustomers(Transaction changes) {
        for (int id = 0; id < CUSTOMERS; id++) {
            changes.insert("customers", id, REGIONS.get(skewed(REGIONS.size())));
        }
    }

    private void trade(Transaction changes) {
        if (shipped.size() > ORDERS_KEPT) {
            archive(shipped.remove(), changes);
        } else if (paid.size() > random.nextInt(10, 40)) {
            shipped.add(mark(paid.remove(), "shipped", changes));
        } else if (placed.size() > random.nextInt(10, 40)) {
            paid.add(mark(placed.remove(), "paid", changes));
        } else {
            placed.add(place(changes));
        }
    }

    private Order place(Transaction changes) {
        Order order = new Order(transaction, random.nextInt(CUSTOMERS), 1 + random.nextInt(3));
        changes.insert("orders", order.id, order.customer, "placed");
        for (int line = 0; line < order.lines; line++) {
            int product = skewed(PRODUCTS.size());
            changes.insert(
                    "items", order.id, line, PRODUCTS.get(product), 1 + random.nextInt(9), (1 + product) + ".45");
        }
        return order;
    }

    private static Order mark(Order order, String status, Transaction changes) {
        changes.update("orders", order.id, order.customer, status);
        return order;
    }

    private static void archive(Order order, Transaction changes) {
        changes.delete("orders", order.id);
        for (int line = 0; line < order.lines; line++) {
            changes.delete("items", order.id, line);
        }
    }

    /** A number below the bound, where the small ones are likelier. */
    private int skewed(int bound) {
        return Math.min(random.nextInt(bound), random.nextInt(bound + bound / 2));
    }
}
