package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.operators.internal.plan.Query;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.ViewDescriptor;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.sql.internal.ViewStatement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A view as the catalog keeps it. Its plan is made anew from the SQL at each start, so the planner can improve.
 *
 * @param owner the first number of its {@link Owners}
 * @param meanings what each name in the SQL meant at activation
 * @param bindings where the rows of each relation that it reads come from
 */
public record StoredView(
        int owner,
        Listing listing,
        String sql,
        Map<RelationName, Relation> meanings,
        Map<RelationName, Binding> bindings,
        Optional<Ending> ending) {
    public Owners owners() {
        return new Owners(owner);
    }

    public ViewDescriptor descriptor() {
        return listing.view();
    }

    public String name() {
        return descriptor().name();
    }

    public UUID identity() {
        return descriptor().identity();
    }

    public boolean is(Listing.Role role) {
        return listing.role() == role;
    }

    Relation relation() {
        return new Relation(RelationName.of(name()), descriptor().schema());
    }

    ViewStatement statement() {
        return Flow.parse(sql, "the stored SQL of " + name()).views().get(0);
    }

    public Query query() {
        return statement().plan(name -> Optional.ofNullable(meanings.get(name)));
    }

    public List<UUID> parents() {
        return bound(Binding.Parent.class).map(Binding.Parent::identity).toList();
    }

    Map<String, UUID> parentsByName() {
        Map<String, UUID> parents = new LinkedHashMap<>();
        bindings.forEach((name, binding) -> {
            if (binding instanceof Binding.Parent parent) {
                parents.put(name.name(), parent.identity());
            }
        });
        return parents;
    }

    /** Without the parents that a catalog lacks. Only a view that has failed can outlive one. */
    StoredView boundWithin(StoreCatalog catalog) {
        Map<RelationName, Binding> left = new LinkedHashMap<>(bindings);
        left.values()
                .removeIf(binding -> binding instanceof Binding.Parent parent
                        && catalog.find(parent.identity()).isEmpty());
        return with(left);
    }

    /** A failed view keeps its rows when a view that it read is replaced, and loses only its binding. */
    public boolean hasOutlivedAParent() {
        return !meanings.values().stream().map(Relation::name).allMatch(bindings::containsKey)
                && !query().reads().stream().map(Relation::name).allMatch(bindings::containsKey);
    }

    public List<Binding.Table> tables() {
        return bound(Binding.Table.class).toList();
    }

    Optional<Binding.Table> bindingTo(int table) {
        return bound(Binding.Table.class)
                .filter(binding -> binding.number() == table)
                .findAny();
    }

    /** A table's columns as the view knows them. */
    Schema schemaOf(RelationName table) {
        return meanings.values().stream()
                .filter(relation -> relation.name().equals(table))
                .findAny()
                .orElseThrow()
                .schema();
    }

    private <T extends Binding> Stream<T> bound(Class<T> kind) {
        return bindings.values().stream().filter(kind::isInstance).map(kind::cast);
    }

    public StoredView with(Listing newListing) {
        return new StoredView(owner, newListing, sql, meanings, bindings, ending);
    }

    StoredView with(Map<RelationName, Binding> newBindings) {
        return new StoredView(owner, listing, sql, meanings, newBindings, ending);
    }

    /** The first ending stands. */
    StoredView endingAt(long version, LockstepException cause) {
        return ending.isPresent()
                ? this
                : new StoredView(owner, listing, sql, meanings, bindings, Optional.of(new Ending(version, cause)));
    }

    /** It keeps its SQL, so that a flow which still holds it does not bring it back. */
    StoredView retired() {
        return new StoredView(
                owner, Listing.of(descriptor()).as(Listing.Role.RETIRED), sql, Map.of(), Map.of(), Optional.empty());
    }

    void write(ByteSink out) {
        listing.write(out.putUnsigned(owner));
        out.putString(sql).putList(meanings.entrySet(), meaning -> {
            SchemaCodec.write(meaning.getKey(), out);
            SchemaCodec.write(meaning.getValue().name(), out);
            SchemaCodec.write(meaning.getValue().schema(), out);
        });
        out.putList(bindings.entrySet(), binding -> {
            SchemaCodec.write(binding.getKey(), out);
            binding.getValue().write(out);
        });
        out.putList(ending.stream().toList(), end -> end.write(out));
    }

    static StoredView read(ByteSource in) {
        return new StoredView(
                in.getCount(),
                Listing.read(in),
                in.getString(),
                in.getMap(
                        () -> SchemaCodec.readName(in),
                        () -> new Relation(SchemaCodec.readName(in), SchemaCodec.readSchema(in))),
                in.getMap(() -> SchemaCodec.readName(in), () -> Binding.read(in)),
                in.getOptional(() -> Ending.read(in)));
    }
}
