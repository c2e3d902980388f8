package dev.lockstep.benchmarks.workload;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * All rows are inserted, and then about a given number of updates falls evenly on the editable ones, however many those
 * are. The updates come in rounds, each in random order, so that no more than one round is ever in memory.
 *
 * @param timesLoad whether the inserts count too, or only set the stage
 */
public record Churn(
        double scaleFactor, long seed, int rowsPerTransaction, int rounds, int updatesPerRound, boolean timesLoad)
        implements Workload {
    @Override
    public String label() {
        return "sf%s-seed%d-rows%d-churn%dx%d%s"
                .formatted(scaleFactor, seed, rowsPerTransaction, rounds, updatesPerRound, timesLoad ? "" : "-alone");
    }

    @Override
    public long preludeEvents(List<Table> tables) {
        return timesLoad ? rowsPerTransaction : count(tables);
    }

    private long count(List<Table> tables) {
        return tables.stream()
                .mapToLong(table -> table.rows().apply(scaleFactor).count())
                .sum();
    }

    @Override
    public void replay(List<Table> tables, Consumer<Change> consumer) {
        for (Table table : tables) {
            table.rows().apply(scaleFactor).forEachOrdered(row -> consumer.accept(new Change(table.name(), null, row)));
        }
        List<Table> editable =
                tables.stream().filter(table -> table.edit().isPresent()).toList();
        int[] edits = new int[Math.toIntExact(count(editable))];
        Random random = new Random(seed);
        for (int round = 0; round < rounds; round++) {
            List<Change> updates = updates(editable, edits, random);
            Collections.shuffle(updates, random);
            updates.forEach(consumer);
        }
    }

    /** A row as it stands is made again from its first form and the count of its edits. */
    private List<Change> updates(List<Table> editable, int[] edits, Random random) {
        List<Change> updates = new ArrayList<>();
        int index = 0;
        for (Table table : editable) {
            for (Iterator<Map<String, Object>> rows =
                            table.rows().apply(scaleFactor).iterator();
                    rows.hasNext();
                    index++) {
                Map<String, Object> first = rows.next();
                if (random.nextInt(edits.length) < updatesPerRound) {
                    updates.add(new Change(
                            table.name(),
                            edited(table, first, index, edits[index]),
                            edited(table, first, index, ++edits[index])));
                }
            }
        }
        return updates;
    }

    private Map<String, Object> edited(Table table, Map<String, Object> first, int index, int times) {
        Map<String, Object> row = new LinkedHashMap<>(first);
        Random random = new Random(new SplittableRandom(seed + index).nextLong());
        for (int edit = 0; edit < times; edit++) {
            table.edit().orElseThrow().apply(row, random);
        }
        return row;
    }
}
