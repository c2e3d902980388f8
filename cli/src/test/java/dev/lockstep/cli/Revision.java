package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One revision of {@code deltas --format json}, with the checks that every delta must pass. */
public record Revision(Map<String, Object> commit, List<Map<String, Object>> changes) {
    private static final Comparator<Object> VALUES = Comparator.nullsFirst((a, b) -> a instanceof Number
            ? new BigDecimal(a.toString()).compareTo(new BigDecimal(b.toString()))
            : Arrays.compare(
                    a.toString().codePoints().toArray(),
                    b.toString().codePoints().toArray()));

    public static List<Revision> of(List<Map<String, Object>> lines) {
        List<Revision> revisions = new ArrayList<>();
        List<Map<String, Object>> changes = new ArrayList<>();
        for (Map<String, Object> line : lines) {
            assertThat(line.get("revision")).isEqualTo(revisions.size());
            if (line.containsKey("commit")) {
                revisions.add(new Revision(member(line, "commit"), List.copyOf(changes)));
                changes.clear();
            } else {
                changes.add(line);
            }
        }
        assertThat(changes).as("changes after the last commit line").isEmpty();
        return revisions;
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> member(Map<String, Object> line, String name) {
        return (Map<String, Object>) line.get(name);
    }

    public List<Map<String, Object>> side(String name) {
        return changes.stream()
                .map(change -> member(change, name))
                .filter(Objects::nonNull)
                .toList();
    }

    /** Changes the rows of the revision before into this one's. */
    public void applyTo(List<Map<String, Object>> rows) {
        assertThat(Collections.disjoint(new HashSet<>(side("before")), side("after")))
                .as("no row on both sides")
                .isTrue();
        side("before")
                .forEach(row ->
                        assertThat(rows.remove(row)).as("removes %s", row).isTrue());
        rows.addAll(side("after"));
        assertThat(commit).containsEntry("rows", rows.size()).containsEntry("changes", changes.size());
    }

    /** One change a key, both sides on that key, keys ascending with nulls first. */
    public void assertPairedOn(List<String> key) {
        Comparator<Map<String, Object>> order = key.stream()
                .map(column -> Comparator.<Map<String, Object>, Object>comparing(row -> row.get(column), VALUES))
                .reduce(Comparator.comparing(unused -> 0), Comparator::thenComparing);
        Map<String, Object> previous = null;
        for (Map<String, Object> change : changes) {
            Map<String, Object> before = member(change, "before");
            Map<String, Object> row = Objects.requireNonNullElse(member(change, "after"), before);
            assertThat(before == null ? 0 : order.compare(before, row))
                    .as("both sides of %s have one key", change)
                    .isZero();
            assertThat(previous == null ? -1 : order.compare(previous, row))
                    .as("%s follows %s", row, previous)
                    .isNegative();
            previous = row;
        }
    }
}
