package dev.lockstep.flink.internal.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.activation.FlowPlanner;
import dev.lockstep.core.internal.input.Flows;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.Dataflow;
import dev.lockstep.plan.internal.EncodedText;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanEncoding;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.plan.internal.stage.Stage;
import dev.lockstep.plan.internal.stage.StageEncoding;
import dev.lockstep.plan.internal.stage.Staging;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.sql.internal.Flow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A flow, cut into stages, with a number for each kind of row that travels between subtasks. It never changes.
 *
 * <p>The ports are those of the events and the commits, two for each view, and then those of the stages.
 */
public final class StagedFlow {
    public static final int EVENTS = 0;
    public static final int COMMITS = 1;
    private static final int FIRST_VIEW_PORT = 2;

    /** Rises whenever the job changes what it stores. */
    private static final int STATE_LAYOUT = 1;

    /** The subtasks in one JVM share their plans. */
    private static final AtomicReference<@Nullable StagedFlow> LATEST = new AtomicReference<>();

    /** @param parents the numbers of the views that it reads */
    public record View(int number, String name, Schema schema, List<Integer> parents) {
        public int resultPort() {
            return FIRST_VIEW_PORT + 2 * number;
        }

        public int faultPort() {
            return resultPort() + 1;
        }
    }

    /** One input of a stage, with the number under which its rows travel. */
    public record Inlet(int port, Stage stage, Stage.Port input) {}

    private final String text;
    private final List<TypedTable> tables;
    private final Map<String, View> views = new LinkedHashMap<>();
    private final List<Caveat> caveats;

    /** By table, the columns that each of its views reads. */
    private final Map<RelationName, Map<View, Set<String>>> reads = new HashMap<>();

    private final List<Stage> stages;
    private final List<Inlet> inlets = new ArrayList<>();
    private final Map<Integer, List<Inlet>> inletsByFeed = new HashMap<>();
    private final Map<Integer, List<Inlet>> inletsByStage = new HashMap<>();
    private final Map<Integer, List<View>> viewsByFeed = new TreeMap<>();

    private StagedFlow(String text, Flow flow) {
        this.text = text;
        this.caveats = flow.caveats();
        List<Relation> captured = Lists.map(FlowPlanner.tables(flow), TypedTable::relation);
        tables = Lists.map(Lists.range(0, captured.size()), number -> TypedTable.of(number, captured.get(number)));
        Staging staging = new Staging(captured);
        FlowPlanner.queries(flow, Optional.empty()).forEach((name, query) -> {
            View view = new View(views.size(), name, query.schema(), parentsOf(query));
            staging.add(name, query).forEach(feed -> listAt(viewsByFeed, feed).add(view));
            views.put(name, view);
            query.reads()
                    .forEach(read -> reads.computeIfAbsent(read.name(), unused -> new LinkedHashMap<>())
                            .put(view, query.columnsRead(read)));
        });
        stages = staging.stages();
        for (Stage stage : stages) {
            for (Stage.Port input : stage.ports()) {
                Inlet inlet = new Inlet(firstStagePort() + inlets.size(), stage, input);
                inlets.add(inlet);
                listAt(inletsByStage, stage.number()).add(inlet);
                input.feeds().forEach(feed -> listAt(inletsByFeed, feed).add(inlet));
            }
        }
    }

    public static StagedFlow of(String text, String fileName) {
        synchronized (LATEST) {
            StagedFlow flow = LATEST.get();
            if (flow == null || !flow.text.equals(text)) {
                flow = new StagedFlow(text, Flows.parse(text, Path.of(fileName)));
                LATEST.set(flow);
            }
            return flow;
        }
    }

    private static <T> List<T> listAt(Map<Integer, List<T>> lists, int key) {
        return lists.computeIfAbsent(key, unused -> new ArrayList<>());
    }

    private List<Integer> parentsOf(Query query) {
        return views.values().stream()
                .filter(view ->
                        query.reads().stream().anyMatch(read -> read.name().equals(RelationName.of(view.name()))))
                .map(View::number)
                .toList();
    }

    private int firstStagePort() {
        return FIRST_VIEW_PORT + 2 * views.size();
    }

    public List<TypedTable> tables() {
        return tables;
    }

    public List<Caveat> caveatsOf(int table) {
        return caveats.stream()
                .filter(caveat -> caveat.table().equals(tables.get(table).name()))
                .toList();
    }

    /** The views that read any of some columns of a table. No columns stand for the whole table. */
    public List<View> readersOf(int table, Set<String> columns) {
        return reads.getOrDefault(tables.get(table).name(), Map.of()).entrySet().stream()
                .filter(read -> columns.isEmpty() || !Collections.disjoint(columns, read.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Each comes after those that it reads. */
    public List<View> views() {
        return List.copyOf(views.values());
    }

    public View viewOf(Stage stage) {
        return requireNonNull(views.get(stage.view()));
    }

    public List<Stage> stages() {
        return stages;
    }

    public List<Inlet> inletsOf(Stage stage) {
        return inletsByStage.getOrDefault(stage.number(), List.of());
    }

    /** Where the rows of a table or stage go. One that takes them twice is listed twice. */
    public List<Inlet> inletsFedBy(int feed) {
        return inletsByFeed.getOrDefault(feed, List.of());
    }

    public List<View> viewsFedBy(int feed) {
        return viewsByFeed.getOrDefault(feed, List.of());
    }

    public int lastLayer() {
        return stages.stream().mapToInt(Stage::layer).max().orElse(0);
    }

    /** Whether a layer takes a port's rows. It passes the others on. */
    public boolean endsAt(int port, int layer) {
        return port < firstStagePort()
                ? port == EVENTS
                : inlets.get(port - firstStagePort()).stage().layer() == layer;
    }

    /**
     * Equal for two flows if one can go on with the other's state. Savepoints hold it, so the text that is digested is part
     * of the stored format that {@link PlanEncoding} describes.
     */
    public String fingerprint() {
        List<String> parts = new ArrayList<>(List.of(
                Integer.toString(STATE_LAYOUT),
                EncodedText.list(tables, StagedFlow::encodeTable),
                encodeViews(views()),
                EncodedText.map(new TreeMap<>(viewsByFeed), feed -> Integer.toString(feed), StagedFlow::encodeViews)));
        tables.forEach(
                table -> parts.add(EncodedText.list(table.relation().schema().types(), StagedFlow::encodeLabels)));
        stages.forEach(stage -> parts.add(StageEncoding.of(stage, Dataflow.fingerprint(stage.plan()))));
        return EncodedText.digest(Digest.of(EncodedText.texts(parts).getBytes(UTF_8)));
    }

    /** The last two fields are constants of the format. */
    private static String encodeTable(TypedTable table) {
        return EncodedText.node("SourceTable")
                .field("number", table.number())
                .field("relation", EncodedText.relation(table.relation()))
                .field("origin", "")
                .field("altered", "[]")
                .end();
    }

    private static String encodeViews(List<View> views) {
        return EncodedText.list(
                views,
                view -> EncodedText.node("View")
                        .field("number", view.number())
                        .field("name", view.name())
                        .field("schema", EncodedText.schema(view.schema()))
                        .field("parents", EncodedText.numbers(view.parents()))
                        .end());
    }

    /** A type is encoded as its name, but an enum's values are stored as the indexes of their labels. */
    private static String encodeLabels(Type type) {
        return EncodedText.list(type.scalar().labels(), label -> label.length() + ":" + label);
    }
}
