package dev.lockstep.flight.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.core.internal.query.QueryCatalog;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.flight.sql.FlightSqlProducer.Schemas;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetDbSchemas;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetPrimaryKeys;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetTables;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Answers Flight SQL's metadata calls, which list schemas, tables and keys. A listing reads the catalog once, leaves
 * out what its caller may not see before anything is matched or counted, and makes each row only as it is sent.
 */
final class Discovery {
    private static final String TABLE = "TABLE";
    private static final String VIEW = "VIEW";

    /** A row's cells, and the table or view that it tells of. */
    private record Match(Optional<QueryCatalog.Item> about, Supplier<List<@Nullable Object>> cells) {
        static Match of(QueryCatalog.Item item, @Nullable Object... cells) {
            return new Match(Optional.of(item), () -> Arrays.asList(cells));
        }
    }

    private final Path store;
    private final FlightLimits limits;

    Discovery(Path store, FlightLimits limits) {
        this.store = store;
        this.limits = limits;
    }

    /** For catalogs and foreign keys, of which a store has none. */
    void nothing(Schema schema, BatchStream batches) {
        list(schema, batches, items -> Stream.empty());
    }

    void tableTypes(BatchStream batches) {
        list(
                Schemas.GET_TABLE_TYPES_SCHEMA,
                batches,
                items -> Stream.of(TABLE, VIEW).map(type -> new Match(Optional.empty(), () -> List.of(type))));
    }

    void schemas(CommandGetDbSchemas command, BatchStream batches) {
        NamePattern names = NamePattern.of(command.hasDbSchemaFilterPattern(), command.getDbSchemaFilterPattern());
        Set<String> seen = new HashSet<>();
        list(
                Schemas.GET_SCHEMAS_SCHEMA,
                batches,
                items -> items.filter(item -> command.getCatalog().isEmpty() && names.matches(item.schemaName()))
                        .filter(item -> seen.add(item.schemaName()))
                        .map(item -> Match.of(item, null, item.schemaName())));
    }

    void tables(CommandGetTables command, BatchStream batches) {
        NamePattern schemas = NamePattern.of(command.hasDbSchemaFilterPattern(), command.getDbSchemaFilterPattern());
        NamePattern names = NamePattern.of(command.hasTableNameFilterPattern(), command.getTableNameFilterPattern());
        List<String> types = command.getTableTypesList();
        list(
                command.getIncludeSchema() ? Schemas.GET_TABLES_SCHEMA : Schemas.GET_TABLES_SCHEMA_NO_SCHEMA,
                batches,
                items -> items.filter(item -> command.getCatalog().isEmpty()
                                && schemas.matches(item.schemaName())
                                && names.matches(nameOf(item))
                                && (types.isEmpty() || types.contains(typeOf(item))))
                        .map(item -> new Match(Optional.of(item), () -> table(item, command.getIncludeSchema()))));
    }

    private static List<@Nullable Object> table(QueryCatalog.Item item, boolean withColumns) {
        List<@Nullable Object> cells =
                new ArrayList<>(Arrays.asList(null, item.schemaName(), nameOf(item), typeOf(item)));
        if (withColumns) {
            List<Column> columns = item.relation().schema().columns().stream()
                    .filter(Discovery::isSeen)
                    .toList();
            cells.add(new Schema(SqlFields.of(columns)).serializeAsMessage());
        }
        return cells;
    }

    void primaryKeys(CommandGetPrimaryKeys command, BatchStream batches) {
        list(
                Schemas.GET_PRIMARY_KEYS_SCHEMA,
                batches,
                items -> items.filter(item -> command.getCatalog().isEmpty()
                                && (!command.hasDbSchema()
                                        || command.getDbSchema().equals(item.schemaName()))
                                && command.getTable().equals(nameOf(item)))
                        .flatMap(Discovery::keyOf));
    }

    /** A key that includes a partitioned table's hidden column is not listed, since a query cannot name that column. */
    private static Stream<Match> keyOf(QueryCatalog.Item item) {
        List<Column> key = item.relation().schema().key().orElse(List.of()).stream()
                .map(item.relation().schema().columns()::get)
                .toList();
        return IntStream.range(0, key.stream().allMatch(Discovery::isSeen) ? key.size() : 0)
                .mapToObj(i -> Match.of(
                        item, null, item.schemaName(), nameOf(item), key.get(i).name(), i + 1, null));
    }

    private static boolean isSeen(Column column) {
        return !column.equals(Relation.PARTITION);
    }

    private static String nameOf(QueryCatalog.Item item) {
        return item.relation().name().name();
    }

    private static String typeOf(QueryCatalog.Item item) {
        return item instanceof QueryCatalog.View ? VIEW : TABLE;
    }

    private void list(Schema schema, BatchStream batches, Function<Stream<QueryCatalog.Item>, Stream<Match>> search) {
        batches.admit(System.nanoTime());
        VisibleCatalog visible = VisibleCatalog.of(store, batches.principal());
        batches.start(schema, limits.discoveryBatchRows());
        Iterator<Match> matches = search.apply(visible.shelf().items().stream()
                        .sorted(Comparator.comparing(QueryCatalog.Item::schemaName)
                                .thenComparing(Discovery::nameOf)))
                .iterator();
        for (int sent = 0; matches.hasNext(); sent++) {
            if (sent == limits.discoveryRows()) {
                batches.flush();
                throw ErrorCode.QUERY_TOO_LARGE
                        .error("the listing has more rows than --flight-discovery-max")
                        .with(Fact.LIMIT, sent + " rows")
                        .with(Fact.NEED, "at least " + (sent + 1L) + " rows");
            }
            Match match = matches.next();
            match.about().map(visible::lineageOf).ifPresent(batches::require);
            batches.endRow(set(match.cells().get(), batches.vectors(), batches.row()));
        }
    }

    /** Gives the bytes written. */
    private static long set(List<@Nullable Object> cells, List<FieldVector> vectors, int row) {
        long written = 0;
        for (int i = 0; i < cells.size(); i++) {
            Object cell = cells.get(i);
            if (cell instanceof Integer number) {
                ((IntVector) vectors.get(i)).setSafe(row, number);
            } else if (cell instanceof String text) {
                ((VarCharVector) vectors.get(i)).setSafe(row, text.getBytes(UTF_8));
                written += text.length();
            } else if (cell instanceof byte[] bytes) {
                ((VarBinaryVector) vectors.get(i)).setSafe(row, bytes);
                written += bytes.length;
            }
        }
        return written;
    }
}
