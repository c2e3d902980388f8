package dev.lockstep.postgres.source.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.postgres.source.internal.catalog.TableDefinition.Attribute;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition.Label;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * One column of a {@link TableOrigin}. Its text is its numbers, its former names and its recent labels, parted by colons.
 *
 * @param number its attnum, or 0 if the source lacked it
 * @param place its index among the streamed columns, or {@link TableDefinition#NOT_SENT}
 * @param newestLabel the highest OID among the labels that the store knows of its enum, or 0. It tells labels that were added since.
 * @param labelsStamp the sum of those labels' stamps
 * @param collation the OID of its collation, or 0
 * @param formerNames its names before it was renamed, which older events still have
 * @param recentLabels by text, the stamps of labels that a review found together with another new one. An older event that has
 *     such a text may mean the other label, before it was renamed.
 */
public record ColumnOrigin(
        int number,
        int place,
        long type,
        int modifier,
        CatalogStamp stamp,
        long newestLabel,
        long labelsStamp,
        long collation,
        List<String> formerNames,
        Map<String, Long> recentLabels) {
    private static final int NUMBERS = 9;

    static final ColumnOrigin ABSENT =
            new ColumnOrigin(0, TableDefinition.NOT_SENT, 0, -1, CatalogStamp.UNKNOWN, 0, 0, 0, List.of(), Map.of());

    static ColumnOrigin of(Attribute attribute, TableDefinition table, List<String> formerNames) {
        return new ColumnOrigin(
                attribute.number(),
                table.placeOf(attribute.number()),
                attribute.type(),
                attribute.modifier(),
                attribute.stamp(),
                attribute.labels().stream().mapToLong(Label::oid).max().orElse(0),
                stampOf(attribute.labels()),
                attribute.collation(),
                formerNames,
                Map.of());
    }

    /** With the recent labels of an earlier origin of the same column, and those that are new since. */
    ColumnOrigin succeeding(ColumnOrigin earlier, Attribute attribute) {
        List<Label> added = attribute.labels().stream()
                .filter(label -> label.oid() > earlier.newestLabel)
                .toList();
        Map<String, Long> recent = new TreeMap<>(earlier.recentLabels);
        if (added.size() > 1) {
            added.forEach(label -> recent.put(label.text(), label.stamp()));
        }
        return new ColumnOrigin(
                number, place, type, modifier, stamp, newestLabel, labelsStamp, collation, formerNames, recent);
    }

    private static long stampOf(List<Label> labels) {
        return labels.stream().mapToLong(Label::stamp).sum();
    }

    public boolean isGenerated() {
        return number != 0 && place == TableDefinition.NOT_SENT;
    }

    /** Whether a label that the store knows has been written since, as by a rename that was then undone. */
    public boolean hasWrittenLabel(Attribute now) {
        return labelsStamp != TableOrigin.UNKNOWN && labelsStamp != stampOf(now.labelsUpTo(newestLabel));
    }

    /** The older formats have only the first six numbers. */
    static ColumnOrigin parse(String text) {
        List<String> parts = List.of(text.split(":", -1));
        long[] numbers = Arrays.copyOf(
                parts.stream().limit(NUMBERS).mapToLong(Long::parseLong).toArray(), NUMBERS);
        List<String> formerNames = new ArrayList<>();
        Map<String, Long> recentLabels = new TreeMap<>();
        parts.stream().skip(NUMBERS).map(part -> part.split("=", -1)).forEach(part -> {
            String name = URLDecoder.decode(part[0], UTF_8);
            if (part.length == 1) {
                formerNames.add(name);
            } else {
                recentLabels.put(name, Long.parseLong(part[1]));
            }
        });
        return new ColumnOrigin(
                (int) numbers[0],
                (int) numbers[1],
                numbers[2],
                (int) numbers[3],
                new CatalogStamp(numbers[4], numbers[6]),
                numbers[5],
                numbers[7],
                numbers[8],
                formerNames,
                recentLabels);
    }

    String text() {
        StringJoiner text = new StringJoiner(":");
        LongStream.of(
                        number,
                        place,
                        type,
                        modifier,
                        stamp.transaction(),
                        newestLabel,
                        stamp.content(),
                        labelsStamp,
                        collation)
                .forEach(each -> text.add(Long.toString(each)));
        formerNames.forEach(name -> text.add(URLEncoder.encode(name, UTF_8)));
        recentLabels.forEach((label, written) -> text.add(URLEncoder.encode(label, UTF_8) + "=" + written));
        return text.toString();
    }
}
