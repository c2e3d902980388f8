package dev.lockstep.revisions.internal;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** One state of a view (id, stage, amount), whose values are kept as text. It makes random transactions and migrations. */
record MigratingModel(Schema schema, List<List<String>> rows) {
    private static final int ID = 0;
    private static final int STAGE = 1;
    private static final int AMOUNT = 2;
    private static final List<String> LABELS = List.of("new", "paid", "sent");
    private static final List<Type> NUMBER_TYPES =
            List.of(Type.INTEGER, Type.BIGINT, Type.NUMERIC, Type.DOUBLE, Type.TEXT, Type.varchar(20));
    private static final List<Optional<List<Integer>>> KEYS = List.of(
            Optional.of(List.of(ID)), Optional.of(List.of(STAGE, ID)), Optional.of(List.of(AMOUNT)), Optional.empty());

    static final MigratingModel EMPTY = new MigratingModel(
            new Schema(
                    List.of(
                            new Column("id", Type.INTEGER, false),
                            new Column("stage", Type.enumOf("stage", LABELS), false),
                            new Column("amount", Type.INTEGER, false)),
                    KEYS.get(0)),
            List.of());

    /** Sorts the rows, and keeps the first of each key. */
    MigratingModel {
        List<List<String>> sorted = new ArrayList<>(rows);
        if (schema.key().isPresent()) {
            TreeSet<List<String>> keys = new TreeSet<>(orderOf(schema));
            sorted.removeIf(row -> !keys.add(row));
        }
        sorted.sort(orderOf(schema));
        rows = sorted;
    }

    private static Comparator<List<String>> orderOf(Schema schema) {
        return schema.orderColumns().stream()
                .map(column -> Comparator.comparing(
                        (List<String> row) -> row.get(column),
                        orderOf(schema.types().get(column))))
                .reduce(Comparator::thenComparing)
                .orElseThrow();
    }

    private static Comparator<String> orderOf(Type type) {
        if (type.kind() == Kind.ENUM) {
            return Comparator.comparing(type.labels()::indexOf);
        }
        return type.kind() == Kind.TEXT ? Comparator.naturalOrder() : Comparator.comparing(BigDecimal::new);
    }

    MigratingModel afterTransaction(Random random) {
        List<List<String>> next = new ArrayList<>(rows);
        next.removeIf(row -> random.nextInt(10) == 0);
        List<String> labels = labels();
        for (int count = random.nextInt(6); count > 0; count--) {
            List<String> row = List.of(
                    Integer.toString(random.nextInt(-5, 15)),
                    labels.get(random.nextInt(labels.size())),
                    Integer.toString(random.nextInt(30)));
            next.addAll(0, Collections.nCopies(random.nextInt(1, 3), row));
        }
        return new MigratingModel(schema, next);
    }

    MigratingModel afterMigration(Random random) {
        List<String> labels = new ArrayList<>(labels());
        String fresh = "label" + random.nextInt(Integer.MAX_VALUE);
        int number = random.nextBoolean() ? ID : AMOUNT;
        return switch (random.nextInt(8)) {
            case 0, 1 -> with(number, NUMBER_TYPES.get(random.nextInt(NUMBER_TYPES.size())), text -> text);
            case 2 -> with(number, Type.BIGINT, text -> Integer.toString(Integer.parseInt(text) + 1));
            case 3 -> {
                labels.add(random.nextInt(labels.size() + 1), fresh);
                yield with(STAGE, Type.enumOf("stage", labels), text -> text);
            }
            case 4 -> {
                String renamed = labels.set(random.nextInt(labels.size()), fresh);
                yield with(STAGE, Type.enumOf("stage", labels), text -> text.equals(renamed) ? fresh : text);
            }
            case 5 -> with(STAGE, Type.TEXT, text -> text);
            case 6 -> new MigratingModel(new Schema(schema.columns(), KEYS.get(random.nextInt(KEYS.size()))), rows);
            default -> afterMigration(random).afterMigration(random);
        };
    }

    private List<String> labels() {
        Type stage = schema.types().get(STAGE);
        TreeSet<String> used = new TreeSet<>(LABELS);
        rows.forEach(row -> used.add(row.get(STAGE)));
        return stage.kind() == Kind.ENUM ? stage.labels() : List.copyOf(used);
    }

    private MigratingModel with(int index, Type type, UnaryOperator<String> using) {
        List<Column> columns = new ArrayList<>(schema.columns());
        columns.set(index, new Column(schema.names().get(index), type, true));
        return new MigratingModel(
                new Schema(columns, schema.key()),
                rows.stream()
                        .map(row -> IntStream.range(0, row.size())
                                .mapToObj(column -> column == index ? using.apply(row.get(column)) : row.get(column))
                                .toList())
                        .toList());
    }

    /** The rows in order, as they are stored. */
    List<byte[]> encoded() {
        return rows.stream()
                .map(row -> RowWriter.rowOf(IntStream.range(0, row.size())
                        .mapToObj(column -> TextForm.parse(schema.types().get(column), row.get(column)))
                        .toList()))
                .toList();
    }

    /** The rows in order, as they are printed. */
    List<String> json() {
        return rows.stream()
                .map(row -> IntStream.range(0, row.size())
                        .mapToObj(column -> member(schema.columns().get(column), row.get(column)))
                        .collect(joining(",", "{", "}")))
                .toList();
    }

    private static String member(Column column, String value) {
        return '"' + column.name() + "\":" + (column.type().kind().isNumber() ? value : '"' + value + '"');
    }
}
