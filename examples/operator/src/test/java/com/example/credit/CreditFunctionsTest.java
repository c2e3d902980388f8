package com.example.credit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.Transaction;
import dev.lockstep.core.query.QueryResult;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The engine finds the functions as services, so nothing here registers them. */
class CreditFunctionsTest {
    private FlowEngine engine;
    private int transactions;

    @BeforeEach
    void start(@TempDir Path store) throws IOException {
        engine = FlowEngine.at(store).open();
        engine.activate(Files.readString(Path.of("src/main/resources/flow.sql")));
        commit(changes -> changes.insert("customers", 1, "Café Zürich", 100));
    }

    @AfterEach
    void stop() {
        engine.close();
    }

    private void commit(Consumer<Transaction> changes) {
        try (Transaction transaction = engine.manualSource().begin()) {
            changes.accept(transaction);
            transaction.commit("t" + ++transactions);
        }
    }

    private Map<Long, Boolean> decisions() {
        Map<Long, Boolean> decisions = new HashMap<>();
        try (QueryResult rows = engine.query("SELECT id, accepted FROM decisions")) {
            rows.forEach(row -> decisions.put(row.getLong("id"), row.getBoolean("accepted")));
        }
        return decisions;
    }

    @Test
    void decisionsFollowTheOrdersAndTheLimit() {
        commit(changes -> changes.insert("orders", 1, 1, 60, 1)
                .insert("orders", 2, 1, 25, 2)
                .insert("orders", 3, 1, 30, 1));
        assertEquals(Map.of(1L, true, 2L, false, 3L, true), decisions());

        commit(changes -> changes.update("customers", 1, "Café Zürich", 110));
        assertEquals(Map.of(1L, true, 2L, true, 3L, false), decisions());

        commit(changes -> changes.delete("orders", 1));
        assertEquals(Map.of(2L, true, 3L, true), decisions());
    }

    @Test
    void theAverageTakesARowBack() {
        commit(changes -> changes.insert("orders", 1, 1, 10, 1)
                .insert("orders", 2, 1, 20, 2)
                .insert("orders", 3, 1, 99, 5));
        commit(changes -> changes.delete("orders", 3));

        assertEquals(
                new BigDecimal("16.67"),
                engine.lookup("prices", "cafe-zurich").orElseThrow().getBigDecimal("average_price"));
    }

    /** Every operator deserves this test: verify computes each view anew from the present rows, and compares. */
    @Test
    void noResultDependsOnTheHistory() {
        Random random = new Random(1);
        TreeMap<Long, Integer> totals = new TreeMap<>();
        for (int i = 0; i < 100; i++) {
            long id = random.nextInt(12);
            int total = random.nextInt(50);
            if (totals.remove(id) != null) {
                commit(changes -> changes.delete("orders", id));
            } else {
                totals.put(id, total);
                commit(changes -> changes.insert("orders", id, 1, total, 1));
            }
        }

        Map<Long, Boolean> expected = new HashMap<>();
        int left = 100;
        for (Map.Entry<Long, Integer> order : totals.entrySet()) {
            expected.put(order.getKey(), order.getValue() <= left);
            left -= order.getValue() <= left ? order.getValue() : 0;
        }
        assertEquals(expected, decisions());
        assertEquals(List.of(), engine.verify());
    }
}
