package dev.lockstep.core.internal.command;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.control.Cancellation;
import dev.lockstep.core.internal.control.StoreSnapshots;
import dev.lockstep.core.internal.query.ComputedRows;
import dev.lockstep.core.internal.query.PinnedQuery;
import dev.lockstep.core.internal.query.PlannedQuery;
import dev.lockstep.core.internal.query.QueryCatalog;
import dev.lockstep.core.internal.query.QueryErrors;
import dev.lockstep.core.internal.query.StoreSnapshot;
import dev.lockstep.core.internal.query.VersionChoice;
import dev.lockstep.core.query.QueryRequest;
import dev.lockstep.core.query.QueryResult;
import dev.lockstep.format.Columns;
import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.JavaValues;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Plans a query, pins its version and computes its result. */
public final class QueryRunner {
    private final QueryRequest request;
    private final StoreBackend store;
    private final Cancellation cancellation;
    private final FunctionRegistry functions;

    private QueryRunner(QueryRequest request, StoreBackend store, Cancellation cancellation) {
        this.request = request;
        this.store = store;
        this.cancellation = cancellation;
        this.functions = store.settings().functions();
    }

    public static QueryResult run(QueryRequest request, StoreBackend store) {
        return store.read(cancellation -> {
            try {
                return ReadRetry.acrossRebuilds(new QueryRunner(request, store, cancellation)::compute);
            } catch (LockstepException e) {
                // Cancelling also closes the connection to a running engine, which looks like the end of that engine.
                boolean isCancelled = e.code() == ErrorCode.ENGINE_STOPPED && cancellation.isCancelled();
                throw isCancelled ? cancelled() : QueryErrors.withQueryAdvice(e);
            }
        });
    }

    private static LockstepException cancelled() {
        return ErrorCode.QUERY_CANCELLED.error("the query was stopped");
    }

    /** The snapshot ends here, so a slow reader of the result holds nothing in the store. */
    private QueryResult compute() {
        try (StoreSnapshot views = StoreSnapshots.ofViews(store.folder())) {
            PlannedQuery query = plan(views);
            if (!query.namesTables()) {
                return compute(query, views);
            }
        }
        try (StoreSnapshot all = store.snapshotWithTables(cancellation)) {
            return compute(plan(all), all);
        }
    }

    private PlannedQuery plan(StoreSnapshot snapshot) {
        QueryCatalog relations = QueryCatalog.of(snapshot.catalog()).at(versionChoice(), snapshot.folder());
        List<@Nullable Object> values = request.parameters();
        // Text is read as the parameter's type in planning, so only other classes need that type beforehand.
        List<Type> types = values.stream().allMatch(value -> value == null || value instanceof String)
                ? List.of()
                : PlannedQuery.describing(request.sql(), relations, functions).parameters();
        List<@Nullable String> texts = new ArrayList<>();
        for (Object value : values) {
            // Planning refuses a wrong number of values.
            boolean isTyped = value != null && !(value instanceof String) && texts.size() < types.size();
            texts.add(isTyped ? textOf(requireNonNull(value), types.get(texts.size())) : Objects.toString(value, null));
        }
        return PlannedQuery.of(request.sql(), texts, relations, functions);
    }

    private VersionChoice versionChoice() {
        return new VersionChoice(request.version().stream().boxed().findAny(), request.time());
    }

    /** A parameter that the query gives no type, as in {@code SELECT $1}, is text, and takes a value of any class. */
    private static String textOf(Object value, Type parameter) {
        Type type = parameter.kind() == Kind.TEXT ? Type.of(JavaValues.kindOf(value)) : parameter;
        return TextForm.format(type, JavaValues.exact(type, value));
    }

    private QueryResult compute(PlannedQuery query, StoreSnapshot snapshot) {
        PinnedQuery pinned = new PinnedQuery(query, snapshot, versionChoice());
        ComputedRows rows = pinned.run(request.budget(), store.scratch(), () -> {
            if (cancellation.isCancelled()) {
                throw cancelled();
            }
        });
        SchemaColumns columns = new SchemaColumns(rows.schema());
        QueryResult result = new Result(
                columns,
                pinned.version(),
                pinned.heldBackBy(),
                rows.rowCount(),
                rows.rowsRead(),
                new RowIterator(columns, rows::next),
                rows);
        store.track(result);
        return result;
    }

    private record Result(
            Columns columns,
            long version,
            Optional<String> heldBackBy,
            long rowCount,
            long rowsRead,
            RowIterator rows,
            ComputedRows state)
            implements QueryResult {
        @Override
        public Iterator<Row> iterator() {
            return rows.take();
        }

        @Override
        public synchronized void close() {
            rows.close();
            state.close();
        }
    }
}
