package dev.lockstep.mysql.source.internal.ddl;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The RANGE or LIST partitions of a table. They tell which stored rows go when one is dropped or truncated. */
public record Partitioning(
        boolean isByRange, PartitionFunction function, List<String> columns, List<Partition> partitions) {
    /** @param tuples the one bound that its rows are less than, or those of its list */
    record Partition(String name, List<List<PartitionValue>> tuples) {}

    /** @param emptied the rows that the statement has removed, if any can have been */
    public record Change(Optional<Partitioning> next, Optional<PartitionRows> emptied) {}

    /** That of a CREATE TABLE as the server prints it, unless it has none or one that only the server can work out. */
    public static Optional<Partitioning> of(TokenCursor statement) {
        return read(statement, literal -> Optional.empty());
    }

    private static Optional<Partitioning> read(TokenCursor statement, Function<String, Optional<Long>> unixTimes) {
        return statement
                .after("partition by")
                .filter(words -> words.at("range", "list"))
                .flatMap(words -> ifKnown(() -> {
                    boolean isByRange = words.next().equalsIgnoreCase("range");
                    words.take("columns");
                    List<TokenCursor> terms = words.group();
                    TokenCursor first =
                            terms.get(0).take("floor") ? terms.get(0).group().get(0) : terms.get(0);
                    PartitionFunction function = PartitionFunction.take(first).orElse(PartitionFunction.COLUMNS);
                    List<TokenCursor> names = function == PartitionFunction.COLUMNS ? terms : first.group();
                    List<String> columns = names.stream().map(TokenCursor::name).toList();
                    if (!first.atEnd()
                            || !Stream.concat(terms.stream(), names.stream()).allMatch(TokenCursor::atEnd)) {
                        throw PartitionValue.unknown();
                    }
                    return new Partitioning(isByRange, function, columns, List.of()).inserting(0, words, unixTimes);
                }));
    }

    private static Optional<Partitioning> ifKnown(Supplier<Partitioning> reading) {
        try {
            return Optional.of(reading.get());
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.SQL_SYNTAX) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /**
     * What the actions of an ALTER TABLE do to some partitions. Fails with SCHEMA_CHANGED if they remove rows that cannot be told.
     *
     * @param unixTimes gives UNIX_TIMESTAMP of a literal in the statement's time zone, if that is known
     */
    public static Change after(
            Optional<Partitioning> before, TokenCursor actions, Function<String, Optional<Long>> unixTimes) {
        if (actions.has("partition by", "remove partitioning")) {
            return new Change(read(actions, unixTimes), Optional.empty());
        } else if (actions.has("truncate partition all")) {
            return new Change(before, Optional.of(PartitionRows.ALL));
        }
        Optional<TokenCursor> removed = actions.after("drop partition", "truncate partition");
        if (removed.isPresent()) {
            Partitioning known = before.orElseThrow(Partitioning::untold);
            Set<Partition> emptied = known.named(removed.get());
            return new Change(
                    actions.has("drop partition") ? Optional.of(known.without(emptied)) : before,
                    Optional.of(new PartitionRows(known, emptied)));
        }
        Optional<TokenCursor> reorganized =
                actions.after("reorganize partition").filter(words -> words.has("into"));
        if (reorganized.isPresent()) {
            Optional<Partitioning> next =
                    before.flatMap(known -> ifKnown(() -> known.reorganized(reorganized.get(), unixTimes)));
            // New ranges must cover the old ones, but the server deletes the rows that fit none of the new lists.
            boolean isOfLists = actions.anywhereAfter("values less than").isEmpty();
            if (isOfLists
                    && next.filter(lists -> lists.tuples()
                                    .containsAll(before.orElseThrow().tuples()))
                            .isEmpty()) {
                throw untold();
            }
            return new Change(next, Optional.empty());
        }
        Optional<TokenCursor> added = actions.after("add partition");
        return new Change(
                added.isEmpty()
                        ? before
                        : before.flatMap(known ->
                                ifKnown(() -> known.inserting(known.partitions.size(), added.get(), unixTimes))),
                Optional.empty());
    }

    static LockstepException untold() {
        return ErrorCode.SCHEMA_CHANGED.error("the table was changed by a statement on its partitions");
    }

    /** A name that is not known can be a subpartition's. */
    private Set<Partition> named(TokenCursor names) {
        boolean ifPresent = names.take("if exists");
        Set<Partition> found = new HashSet<>();
        for (TokenCursor item : names.items()) {
            Optional<Partition> partition = find(item.name());
            if (!item.atEnd() || (partition.isEmpty() && !ifPresent)) {
                throw untold();
            }
            partition.ifPresent(found::add);
        }
        return found;
    }

    private Optional<Partition> find(String name) {
        return partitions.stream()
                .filter(partition -> partition.name.equalsIgnoreCase(name))
                .findFirst();
    }

    private Partitioning without(Set<Partition> dropped) {
        return new Partitioning(
                isByRange,
                function,
                columns,
                partitions.stream()
                        .filter(partition -> !dropped.contains(partition))
                        .toList());
    }

    private Partitioning reorganized(TokenCursor words, Function<String, Optional<Long>> unixTimes) {
        Set<Partition> old = named(words.before("into"));
        int first = old.stream().mapToInt(partitions::indexOf).min().orElseThrow(PartitionValue::unknown);
        return without(old).inserting(first, words.after("into").orElseThrow(), unixTimes);
    }

    private Set<List<PartitionValue>> tuples() {
        return partitions.stream()
                .flatMap(partition -> partition.tuples.stream())
                .collect(Collectors.toSet());
    }

    /** Inserts the partitions of the next list of definitions. One whose name is taken comes after IF NOT EXISTS. */
    private Partitioning inserting(int index, TokenCursor words, Function<String, Optional<Long>> unixTimes) {
        while (!words.at("( partition")) {
            words.skip();
        }
        List<Partition> added = words.group().stream()
                .map(definition -> partition(definition, unixTimes))
                .toList();
        if (added.stream().anyMatch(partition -> find(partition.name).isPresent())) {
            throw PartitionValue.unknown();
        }
        List<Partition> all = new ArrayList<>(partitions);
        all.addAll(index, added);
        return new Partitioning(isByRange, function, columns, List.copyOf(all));
    }

    /**
     * MariaDB's DEFAULT partition counts as unknown. It keeps its rows when another partition comes to list their values, so in such a
     * table no list tells where a row is.
     */
    private Partition partition(TokenCursor words, Function<String, Optional<Long>> unixTimes) {
        words.take("partition");
        String name = words.name();
        Function<List<TokenCursor>, List<PartitionValue>> tuple = items ->
                items.stream().map(item -> PartitionValue.read(item, unixTimes)).toList();
        if (words.take("values less than maxvalue")) {
            return new Partition(name, List.of(List.of(new PartitionValue(PartitionValue.Form.MAXVALUE, ""))));
        } else if (words.take("values less than")) {
            return new Partition(name, List.of(tuple.apply(words.group())));
        } else if (words.take("values in")) {
            return new Partition(
                    name,
                    words.group().stream()
                            .map(item -> tuple.apply(item.at("(") ? item.group() : List.of(item)))
                            .toList());
        }
        throw PartitionValue.unknown();
    }

    /** Nothing if a statement has renamed one of its columns, which only MariaDB allows. */
    public Optional<Partitioning> keptThrough(Renames renames) {
        return Optional.of(this)
                .filter(unused -> renames.columns().keySet().stream()
                        .noneMatch(renamed -> columns.stream().anyMatch(renamed::equalsIgnoreCase)));
    }

    void write(ByteSink out) {
        out.putByte(isByRange ? 1 : 0).putString(function.name()).putList(columns, out::putString);
        out.putList(
                partitions,
                partition -> out.putString(partition.name)
                        .putList(
                                partition.tuples,
                                tuple -> out.putList(
                                        tuple,
                                        value -> out.putString(value.form().name())
                                                .putString(value.text()))));
    }

    static Partitioning read(ByteSource in) {
        Supplier<PartitionValue> value =
                () -> new PartitionValue(PartitionValue.Form.valueOf(in.getString()), in.getString());
        return new Partitioning(
                in.getByte() == 1,
                PartitionFunction.valueOf(in.getString()),
                in.getList(in::getString),
                in.getList(() -> new Partition(in.getString(), in.getList(() -> in.getList(value)))));
    }
}
