package dev.lockstep.core.internal.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A source database's whole life, made from a seed. All values are integers, and every transaction changes an account. */
final class History {
    static final String ACCOUNTS = "accounts";
    static final String ENTRIES = "entries";
    static final String TAGS = "tags";

    /** A null side means no row. */
    record Event(String table, List<Long> before, List<Long> after) {}

    private final Random random;
    private final List<List<Event>> transactions = new ArrayList<>();
    private final List<Map<String, List<List<Long>>>> states = new ArrayList<>();
    private final Map<String, List<List<Long>>> rows = new TreeMap<>();
    private final Map<Integer, String> silentTables = new HashMap<>();
    /** From some transactions on, the definition of the accounts. Only a history with a database's catalog has any. */
    private final NavigableMap<Integer, String> definitions = new TreeMap<>();

    private final int alteration;
    private long nextId;

    /** Transaction 0 is what the first snapshot can find. */
    History(Random random) {
        this.random = random;
        List.of(ACCOUNTS, ENTRIES, TAGS).forEach(table -> rows.put(table, new ArrayList<>()));
        int length = 20 + random.nextInt(50);
        for (int number = 0; number <= length; number++) {
            List<Event> events = new ArrayList<>(List.of(change(ACCOUNTS)));
            for (int more = number == 0 || random.nextInt(25) == 0 ? random.nextInt(40) : random.nextInt(4);
                    more > 0;
                    more--) {
                events.add(change(List.of(ACCOUNTS, ENTRIES, TAGS).get(random.nextInt(3))));
            }
            transactions.add(events);
            states.add(rows.entrySet().stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, table -> List.copyOf(table.getValue()))));
        }
        alteration = 1 + random.nextInt(2 * length);
        for (int silences = random.nextInt(5); silences > 0; silences--) {
            silentTables.put(
                    1 + random.nextInt(length), List.of(ACCOUNTS, ENTRIES, TAGS).get(random.nextInt(3)));
        }
        if (random.nextBoolean()) {
            definitions.put(0, Definitions.accounts(0));
            for (int migrations = random.nextInt(8); migrations > 0; migrations--) {
                definitions.put(2 + random.nextInt(length - 1), Definitions.accounts(random.nextInt(16)));
            }
        }
    }

    /** The tables as a transaction finds them, if the source has a catalog. The rows fit every definition. */
    Optional<String> tablesAt(int transaction) {
        return Optional.ofNullable(definitions.floorEntry(transaction))
                .map(accounts -> accounts.getValue() + Definitions.ENTRIES + Definitions.TAGS);
    }

    private Event change(String table) {
        List<List<Long>> present = rows.get(table);
        int kind = present.isEmpty() ? 0 : random.nextInt(5);
        List<Long> before = kind < 2 ? null : present.remove(random.nextInt(present.size()));
        long id = before == null || random.nextInt(10) == 0 ? nextId++ : before.get(0);
        List<Long> after = kind == 4
                ? null
                : switch (table) {
                    case ACCOUNTS -> List.of(id, below(4), below(120), below(1000));
                    case ENTRIES -> List.of(below(nextId + 1), below(3));
                    default -> List.of(id, below(4));
                };
        if (after != null) {
            present.add(after);
        }
        return new Event(table, before, after);
    }

    private long below(long bound) {
        return random.nextInt((int) bound);
    }

    int last() {
        return transactions.size() - 1;
    }

    List<Event> events(int transaction) {
        return transactions.get(transaction);
    }

    List<List<Long>> rowsAfter(int transaction, String table) {
        return states.get(transaction).get(table);
    }

    /** The transaction that begins by redefining the column {@code accounts.note}. It may lie past the end. */
    int alteration() {
        return alteration;
    }

    /** The table that a transaction changes with no event, as a rewrite does. */
    Optional<String> silentTable(int transaction) {
        return Optional.ofNullable(silentTables.get(transaction));
    }
}
