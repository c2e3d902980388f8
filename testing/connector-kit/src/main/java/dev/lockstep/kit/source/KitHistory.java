package dev.lockstep.kit.source;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes up the kit's transactions, and judges a view's revisions by the states that they lead through.
 *
 * <p>Transaction n changes all three tables, and in the middle inserts the row n of {@link #TRANSFERS}. Those rows are never
 * changed, so they tell which transactions a state holds.
 */
final class KitHistory {
    static final String ACCOUNTS = "kit_accounts";
    static final String TRANSFERS = "kit_transfers";
    static final String LATE = "kit_late";

    private static final int SHOWN_DIFFERENCES = 4;

    /** Names a row. */
    record Key(String table, int id) implements Comparable<Key> {
        @Override
        public int compareTo(Key other) {
            return table.equals(other.table) ? Integer.compare(id, other.id) : table.compareTo(other.table);
        }
    }

    private final Map<Key, Long> rows = new TreeMap<>();
    /** The rows after each transaction, by its number. */
    private final List<Map<Key, Long>> states = new ArrayList<>();

    private int nextAccount = 1;

    /** The number of the last transaction, or -1. */
    int last() {
        return states.size() - 1;
    }

    /** Makes the next transaction, which opens some accounts. The first has only inserts. */
    List<RowEdit> next(int newAccounts) {
        int number = states.size();
        List<RowEdit> edits = new ArrayList<>();
        edits.add(edit(ACCOUNTS, 0, 1000L - number));
        edits.add(edit(LATE, 0, 100L + number));
        edits.add(edit(TRANSFERS, number, 10L * number));
        if (number > 0) {
            edits.add(edit(ACCOUNTS, nextAccount - 1, null));
        }
        for (int opened = 0; opened < newAccounts; opened++) {
            edits.add(edit(ACCOUNTS, nextAccount++, (long) number));
        }
        edits.add(edit(LATE, number + 1, (long) number));
        states.add(Map.copyOf(rows));
        return edits;
    }

    private RowEdit edit(String table, int id, @Nullable Long amount) {
        Key key = new Key(table, id);
        return new RowEdit(table, id, amount == null ? rows.remove(key) : rows.put(key, amount), amount);
    }

    /** The last transaction of which a state holds the transfer, or -1. */
    static int lastIn(Map<Key, Long> state) {
        return state.keySet().stream()
                .filter(key -> key.table().equals(TRANSFERS))
                .mapToInt(Key::id)
                .max()
                .orElse(-1);
    }

    /**
     * Requires that a view of some tables began at one transaction's state, and then showed each later one in turn.
     *
     * @param shown the view's states, without repeats
     * @param through the transaction at which it must stand
     */
    void requireFollowed(List<Map<Key, Long>> shown, List<String> tables, int through) {
        int previous = -1;
        for (int index = 0; index < shown.size(); index++) {
            Map<Key, Long> state = shown.get(index);
            int number = lastIn(state);
            List<Integer> lost = IntStream.range(0, number)
                    .filter(each -> !state.containsKey(new Key(TRANSFERS, each)))
                    .boxed()
                    .toList();
            if (!lost.isEmpty()) {
                throw new AssertionError("the store has transaction " + number + ", but has lost " + lost
                        + ". Start right after StoreState.position(), and acknowledge only what is flushed.");
            }
            String differences = differences(state, expected(number, tables));
            if (!differences.isEmpty()) {
                throw new AssertionError(
                        index == 0
                                ? "a snapshot does not fit the position at which it was committed, which is that of transaction "
                                        + number + ": " + differences
                                : "a revision holds only part of a transaction. Beside the state after transaction "
                                        + number + ", " + differences + ". Commit once, at the transaction's end.");
            } else if (index > 0 && number != previous + 1) {
                throw new AssertionError("one commit went from transaction " + previous + " to " + number
                        + ". Each of the system's transactions needs a commit of its own, in order.");
            }
            previous = number;
        }
        if (previous != through) {
            throw new AssertionError("the store stands at transaction " + previous + ", but should stand at " + through
                    + (previous < through
                            ? ". The source has lost the rest, or returned before it had read them."
                            : "."));
        }
    }

    private Map<Key, Long> expected(int number, List<String> tables) {
        return number < 0
                ? Map.of()
                : states.get(number).entrySet().stream()
                        .filter(row -> tables.contains(row.getKey().table()))
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static String differences(Map<Key, Long> actual, Map<Key, Long> expected) {
        Set<Key> keys = new TreeSet<>(actual.keySet());
        keys.addAll(expected.keySet());
        return keys.stream()
                .filter(key -> !describe(actual.get(key)).equals(describe(expected.get(key))))
                .limit(SHOWN_DIFFERENCES)
                .map(key -> "row " + key.id() + " of " + key.table() + " is " + describe(actual.get(key))
                        + " and should be " + describe(expected.get(key)))
                .collect(Collectors.joining(", "));
    }

    private static String describe(@Nullable Long amount) {
        return amount == null ? "absent" : amount.toString();
    }
}
