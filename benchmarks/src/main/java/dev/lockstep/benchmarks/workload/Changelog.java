package dev.lockstep.benchmarks.workload;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/**
 * A seeded history of some tables: every row is inserted, table by table; then a tenth of the editable rows is
 * updated; then a twentieth is deleted. Updates and deletes come in random order, so they have no locality. Nexmark's tables only grow, and do so in turns.
 */
public record Changelog(double scaleFactor, long seed, int rowsPerTransaction) implements Workload {
    private static final double UPDATED_SHARE = 0.10;
    private static final double DELETED_SHARE = 0.05;

    @Override
    public String label() {
        return "sf" + scaleFactor + "-seed" + seed + "-rows" + rowsPerTransaction;
    }

    @Override
    public long preludeEvents(List<Table> tables) {
        return rowsPerTransaction;
    }

    @Override
    public void replay(List<Table> tables, Consumer<Change> consumer) {
        if (NexmarkTables.ALL.containsAll(tables)) {
            NexmarkTables.replay(tables, scaleFactor, consumer);
        } else {
            replayTableByTable(tables, consumer);
        }
    }

    private void replayTableByTable(List<Table> tables, Consumer<Change> consumer) {
        Random random = new Random(seed);
        List<Change> updates = new ArrayList<>();
        List<Change> deletes = new ArrayList<>();
        for (Table table : tables) {
            table.rows().apply(scaleFactor).forEachOrdered(inserted -> {
                consumer.accept(new Change(table.name(), null, inserted));
                table.edit().ifPresent(edit -> {
                    Map<String, Object> latest = inserted;
                    if (random.nextDouble() < UPDATED_SHARE) {
                        latest = new LinkedHashMap<>(inserted);
                        edit.apply(latest, random);
                        updates.add(new Change(table.name(), inserted, latest));
                    }
                    if (random.nextDouble() < DELETED_SHARE) {
                        deletes.add(new Change(table.name(), latest, null));
                    }
                });
            });
        }
        Collections.shuffle(updates, random);
        Collections.shuffle(deletes, random);
        updates.forEach(consumer);
        deletes.forEach(consumer);
    }
}
