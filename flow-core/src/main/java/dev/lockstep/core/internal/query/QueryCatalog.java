package dev.lockstep.core.internal.query;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.catalog.activation.SourceLocales;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.ViewDescriptor;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The views and tables that a caller's queries can name. To that caller, no others exist. */
public record QueryCatalog(List<Item> items, StoreCatalog catalog) {
    private static final String DEFAULT_SCHEMA = "public";

    public sealed interface Item {
        Relation relation();

        default String schemaName() {
            return Objects.requireNonNullElse(relation().name().schema(), DEFAULT_SCHEMA);
        }
    }

    public record Table(StoredTable stored) implements Item {
        @Override
        public Relation relation() {
            return stored.asStored().relation();
        }
    }

    public record View(StoredView stored) implements Item {
        @Override
        public Relation relation() {
            return new Relation(
                    RelationName.of(stored.name()), stored.descriptor().schema());
        }
    }

    public static QueryCatalog of(StoreCatalog catalog) {
        return new QueryCatalog(
                Stream.<Item>concat(
                                catalog.views().stream()
                                        .filter(view -> view.is(Listing.Role.HOLDER))
                                        .map(view -> new View(upTo(view, ViewDescriptor.UNSETTLED - 1))),
                                catalog.tables().stream()
                                        .filter(table -> !table.isReleased())
                                        .map(Table::new))
                        .toList(),
                catalog);
    }

    /** A view at a version, or as far as it can publish for now. */
    private static StoredView upTo(StoredView view, long version) {
        return view.descriptor().repairs().isEmpty() ? view : view.asOf(view.reach(version));
    }

    public QueryCatalog only(Predicate<Item> isVisible) {
        return new QueryCatalog(items.stream().filter(isVisible).toList(), catalog);
    }

    /** With the columns that each view had at the chosen version, so that SQL which was valid then is accepted. */
    public QueryCatalog at(VersionChoice when, Path folder) {
        return when.version()
                .or(() -> when.time().flatMap(time -> PinnedQuery.lastVersionAt(time, new RevisionStore(folder))))
                .map(this::asOf)
                .orElse(this);
    }

    /** With the columns that each view had at a version. */
    public QueryCatalog asOf(long version) {
        return new QueryCatalog(
                Lists.map(
                        items,
                        item -> item instanceof View view
                                ? new View(upTo(catalog.holder(view.stored().name()), version))
                                : item),
                catalog);
    }

    SourceLocales.Origins origins() {
        return new SourceLocales.Origins() {
            @Override
            public Optional<StoredView> view(RelationName relation) {
                return find(relation).filter(View.class::isInstance).map(item -> ((View) item).stored());
            }

            @Override
            public Stream<String> sources(RelationName relation) {
                return find(relation).stream()
                        .flatMap(item -> item instanceof Table table
                                ? Stream.of(table.stored().source())
                                : catalog.sourcesOf(((View) item).stored()));
            }
        };
    }

    /** A name without a schema means a view, or else the table of that name in any one schema. */
    Optional<Item> find(RelationName name) {
        List<Item> matches = items.stream()
                .filter(item -> item.relation().name().name().equals(name.name()))
                .filter(item -> name.schema() == null || name.schema().equals(item.schemaName()))
                .toList();
        if (matches.size() > 1 && !(matches.get(0) instanceof View)) {
            throw ErrorCode.SQL_AMBIGUOUS_NAME
                    .error("several schemas have a table of this name")
                    .with(Fact.TABLE, name);
        }
        return matches.stream().findFirst();
    }
}
