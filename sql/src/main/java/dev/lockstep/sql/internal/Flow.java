package dev.lockstep.sql.internal;

import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a flow file declares: its tables as they stand at its end, and its views in their written order.
 *
 * @param partitioning those of the tables that are partitioned, are partitions or are inherited from
 * @param dumped those of the tables that a dump described, which a database captures only if a view reads them
 * @param caveats what the tables' definitions tell of them
 * @param collations for each table, those of the columns that declare one
 */
public record Flow(
        List<Relation> tables,
        List<ViewStatement> views,
        Set<RelationName> partitioning,
        Set<RelationName> dumped,
        List<Caveat> caveats,
        Map<RelationName, Map<String, Collation>> collations) {
    public Flow {
        tables = List.copyOf(tables);
        views = List.copyOf(views);
        partitioning = Set.copyOf(partitioning);
        dumped = Set.copyOf(dumped);
        caveats = List.copyOf(caveats);
        collations = Map.copyOf(collations);
    }

    /** Reads a flow, or refuses it with the place of its first fault. Names in views are checked when they are planned. */
    public static Flow parse(String text, String fileName) {
        return FlowReader.read(text, fileName);
    }

    /** A flow for each table and then for each view. */
    public List<Flow> parts() {
        return Stream.concat(
                        tables.stream()
                                .map(table ->
                                        new Flow(List.of(table), List.of(), partitioning, dumped, caveats, collations)),
                        views.stream()
                                .map(view ->
                                        new Flow(List.of(), List.of(view), partitioning, dumped, caveats, collations)))
                .toList();
    }
}
