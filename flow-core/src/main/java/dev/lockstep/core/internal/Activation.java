package dev.lockstep.core.internal;

import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.type.Catalog;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.operators.internal.plan.Query;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.sql.internal.ViewStatement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.UUID;

/** Works out the catalog that a flow leads to. It changes nothing itself, so a refused flow leaves no trace. */
public final class Activation {
    private final UUID storeId;
    private final List<Relation> tables;
    private final List<StoredView> views;
    private final Optional<Catalog> source;
    private final long lastVersion;

    private Activation(StoreCatalog current, Optional<Catalog> source, long lastVersion) {
        // Before its snapshot a store holds no data, so a corrected flow may simply replace the first attempt.
        StoreCatalog kept = lastVersion == 0 ? StoreCatalog.empty(current.storeId()) : current;
        this.storeId = kept.storeId();
        this.tables = new ArrayList<>(kept.tables());
        this.views = new ArrayList<>(kept.views());
        this.source = source;
        this.lastVersion = lastVersion;
    }

    static StoreCatalog of(Flow flow, Optional<Catalog> source, StoreCatalog current, long lastVersion) {
        Activation activation = new Activation(current, source, lastVersion);
        flow.tables().forEach(activation::declare);
        flow.views().forEach(activation::define);
        if (source.isEmpty()) {
            activation.views.forEach(view -> refusePartitions(view, flow));
        }
        return new StoreCatalog(activation.storeId, List.copyOf(activation.tables), List.copyOf(activation.views));
    }

    private static void refusePartitions(StoredView view, Flow flow) {
        for (Relation table : view.bindings().values()) {
            if (flow.partitioning().contains(table.name())) {
                throw ErrorCode.SQL_UNSUPPORTED
                        .error(
                                "events may name a partition or its parent, so this view could miss rows; declare the tables that the events name as plain tables, and read those")
                        .with(Fact.VIEW, view.name())
                        .with(Fact.TABLE, table.name());
            }
        }
    }

    /** The queries that a new store would run for a flow, by view. */
    public static Map<String, Query> queries(Flow flow, Optional<Catalog> source) {
        Map<String, Query> queries = new LinkedHashMap<>();
        of(flow, source, StoreCatalog.empty(new UUID(0, 0)), 0)
                .views()
                .forEach(view -> queries.put(view.name(), view.query()));
        return queries;
    }

    private void declare(Relation declared) {
        Relation table = source.isEmpty()
                ? declared
                : source.get()
                        .find(declared.name())
                        .orElseThrow(() -> ErrorCode.SQL_UNKNOWN_NAME
                                .error("the flow declares a table that the source does not have")
                                .with(Fact.TABLE, declared.name()));
        Optional<Relation> stored = captured(table.name());
        if (stored.isEmpty()) {
            capture(table);
        } else if (source.isEmpty() && !stored.get().equals(table)) {
            throw ErrorCode.TABLE_CHANGED
                    .error("the store has " + describe(stored.get().schema()) + ", and the flow "
                            + describe(table.schema()))
                    .with(Fact.TABLE, table.name());
        }
    }

    private static String describe(Schema schema) {
        StringJoiner parts = new StringJoiner(", ", "(", ")");
        schema.columns()
                .forEach(column ->
                        parts.add(column.name() + " " + column.type() + (column.nullable() ? "" : " NOT NULL")));
        schema.key()
                .ifPresent(key ->
                        parts.add("key " + key.stream().map(schema.names()::get).toList()));
        return parts.toString();
    }

    private void capture(Relation table) {
        if (lastVersion > 0) {
            throw ErrorCode.TABLE_NOT_CAPTURED
                    .error("the store does not capture this table")
                    .with(Fact.TABLE, table.name());
        }
        tables.add(table);
    }

    private void define(ViewStatement statement) {
        try {
            Optional<StoredView> known = view(RelationName.of(statement.name()));
            if (known.isEmpty()) {
                views.add(activate(statement));
            } else if (!known.get().statement().sameAs(statement)) {
                throw ErrorCode.VIEW_CHANGED.error("the view's SQL differs from what the store has run so far");
            }
        } catch (LockstepException e) {
            throw e.with(Fact.VIEW, statement.name());
        }
    }

    private StoredView activate(ViewStatement statement) {
        Map<RelationName, Relation> bindings = new LinkedHashMap<>();
        Query query = plan(statement, bindings);
        query.reads().stream()
                .filter(relation -> view(relation.name()).isEmpty()
                        && captured(relation.name()).isEmpty())
                .forEach(this::capture);
        if (!capturedByName(RelationName.of(statement.name())).isEmpty()) {
            throw ErrorCode.SQL_AMBIGUOUS_NAME.error("a view cannot have the name of a captured table");
        }
        int owner = views.stream().mapToInt(StoredView::owner).max().orElse(0) + 1;
        long basis = Math.max(lastVersion, Ingestion.SNAPSHOT_VERSION);
        return new StoredView(
                owner,
                new ViewDescriptor(statement.name(), UUID.randomUUID(), query.schema(), basis),
                statement.sql(),
                bindings);
    }

    private Query plan(ViewStatement statement, Map<RelationName, Relation> bindings) {
        try {
            return statement.plan(name -> {
                Optional<Relation> relation = resolve(name);
                relation.ifPresent(found -> bindings.put(name, found));
                return relation;
            });
        } catch (LockstepException e) {
            if (e.code() == ErrorCode.SQL_UNKNOWN_NAME && source.isPresent() && lastVersion > 0) {
                // This throws too, unless the name is one that the source gained since the snapshot.
                statement.plan(name -> view(name)
                        .map(StoredView::relation)
                        .or(() -> source.get().find(name)));
                throw ErrorCode.TABLE_CHANGED.error(
                        "the table has changed since the store's snapshot, in which " + e.getMessage());
            }
            throw e;
        }
    }

    private Optional<Relation> resolve(RelationName name) {
        Optional<Relation> view = view(name).map(StoredView::relation);
        if (view.isPresent()) {
            return view;
        }
        if (source.isPresent()) {
            // The stored rows have the columns that the table had at the snapshot.
            return source.get().find(name).map(table -> captured(table.name()).orElse(table));
        }
        List<Relation> matches = captured(name).map(List::of).orElseGet(() -> capturedByName(name));
        if (matches.size() > 1) {
            throw ErrorCode.SQL_AMBIGUOUS_NAME
                    .error("tables of this name are declared in several schemas")
                    .with(Fact.TABLE, name);
        }
        return matches.stream().findFirst();
    }

    private Optional<StoredView> view(RelationName name) {
        return views.stream()
                .filter(view -> view.relation().name().equals(name))
                .findFirst();
    }

    private Optional<Relation> captured(RelationName name) {
        return tables.stream().filter(table -> table.name().equals(name)).findFirst();
    }

    /** A name without a schema matches that name in any schema. */
    private List<Relation> capturedByName(RelationName name) {
        return tables.stream()
                .filter(table -> table.name().name().equals(name.name())
                        && (name.schema() == null || table.name().schema() == null))
                .toList();
    }
}
