package dev.lockstep.examples;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.ManualSource;
import java.util.function.Consumer;

/** An engine in memory, fed by hand. It prints each change of a view, and then looks a row up. */
public final class EmbeddedPipeline {
    private EmbeddedPipeline() {}

    public static void main(String[] arguments) {
        run(System.out::println);
    }

    static void run(Consumer<String> out) {
        try (FlowEngine engine = FlowEngine.inMemory().open()) {
            engine.activate("""
                    CREATE TABLE orders (id int PRIMARY KEY, region text, total numeric(8,2));
                    CREATE MATERIALIZED VIEW revenue AS SELECT region, sum(total) AS revenue FROM orders GROUP BY region""");
            engine.listen(
                    "revenue",
                    revision -> out.accept("starting from " + revision.manifest()),
                    delta -> delta.changes().forEach(change -> out.accept(change.before() + " -> " + change.after())));

            ManualSource shop = engine.manualSource();
            shop.begin()
                    .insert("orders", 1, "north", 9.99)
                    .insert("orders", 2, "north", 20)
                    .commit("checkout");
            shop.begin().update("orders", 2, "south", 20).commit("correction");

            out.accept("the north has "
                    + engine.lookup("revenue", "north").orElseThrow().get("revenue"));
        }
    }
}
