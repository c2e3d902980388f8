package dev.lockstep.plan.internal;

import static dev.lockstep.plan.internal.EncodedText.list;
import static dev.lockstep.plan.internal.EncodedText.node;
import static dev.lockstep.plan.internal.EncodedText.numbers;
import static dev.lockstep.plan.internal.EncodedText.optional;
import static dev.lockstep.plan.internal.EncodedText.texts;

import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.function.RegisteredFunction;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Writes a plan as the text from which its fingerprint is computed. <b>This is a stored format.</b> A view's checkpoint
 * and a Flink savepoint hold a digest of the text, and use their operators' state only with a plan that has the same
 * digest. If the text of a plan changes, a store rebuilds that view's state and a savepoint is refused.
 *
 * <p>A node is {@code Tag[field=value, field=value]}, a list {@code [a, b]}, a map {@code {key=value}} in the order of its
 * keys, and an optional value {@code Optional[a]} or {@code Optional.empty}. A type is its SQL name. Nothing is escaped,
 * because the text is never parsed.
 *
 * <p>Every tag and field is spelled out here, so Java's classes, fields and constants can be renamed freely. To extend
 * the format, give a new node a new tag, and write a new field only where it differs from its default.
 */
public final class PlanEncoding {
    private final boolean isStored;
    private final Function<Type, String> typeText;
    private final ExpressionEncoding expressions;

    private PlanEncoding(boolean isStored, Function<Type, String> typeText) {
        this.isStored = isStored;
        this.typeText = typeText;
        this.expressions = new ExpressionEncoding(typeText);
    }

    public static String of(PlanNode plan) {
        return new PlanEncoding(true, Type::name).encode(plan);
    }

    /**
     * A text that is equal for two plans if they compute the same from the same cells. It is never stored. It has the labels
     * of enums, and leaves out what no operator depends on: the columns' names, the columns that are not read, keys,
     * nullability, and the modifiers of any type but a cast's.
     *
     * @param replaced gives the type to write in place of a scalar one
     */
    public static String shapeOf(PlanNode plan, UnaryOperator<Type> replaced) {
        return new PlanEncoding(false, type -> {
                    Type scalar = replaced.apply(type.scalar()).plain();
                    return type.kind() + " " + scalar + list(scalar.labels(), label -> label.length() + ":" + label);
                })
                .encode(plan);
    }

    private String input(PlanNode.Scan scan) {
        return isStored
                ? EncodedText.relation(scan.relation())
                : scan.relation().name() + list(scan.types(), typeText);
    }

    private String encode(PlanNode plan) {
        if (plan instanceof PlanNode.Scan scan) {
            return node("Scan")
                    .field("relation", input(scan))
                    .field("columns", numbers(scan.columns()))
                    .end();
        } else if (plan instanceof PlanNode.Values values) {
            return node("Values")
                    .field("types", list(values.types(), typeText))
                    .field("rows", list(values.rows(), row -> list(row, expressions::of)))
                    .end();
        } else if (plan instanceof PlanNode.Project project) {
            return node("Project")
                    .field("input", encode(project.input()))
                    .field("expressions", list(project.expressions(), expressions::of))
                    .end();
        } else if (plan instanceof PlanNode.UnionAll union) {
            return node("UnionAll")
                    .field("inputs", list(union.inputs(), this::encode))
                    .field("types", list(union.types(), typeText))
                    .end();
        } else if (plan instanceof PlanNode.Join join) {
            return node("Join")
                    .field("kind", tag(join.kind()))
                    .field("left", encode(join.left()))
                    .field("right", encode(join.right()))
                    .field("keys", list(join.keys(), PlanEncoding::joinKey))
                    .field("condition", optional(join.condition(), expressions::of))
                    .end();
        } else if (plan instanceof PlanNode.Aggregate aggregate) {
            return node("Aggregate")
                    .field("input", encode(aggregate.input()))
                    .field("groupBy", numbers(aggregate.groupBy()))
                    .field("calls", list(aggregate.calls(), PlanEncoding::call))
                    .fieldUnless(aggregate.collations().isEmpty(), "collations", collations(aggregate.collations()))
                    .end();
        } else if (plan instanceof PlanNode.Recursive recursive) {
            return node("Recursive")
                    .field("base", encode(recursive.base()))
                    .field("step", encode(recursive.step()))
                    .field("distinct", recursive.distinct())
                    .end();
        } else if (plan instanceof PlanNode.Feedback feedback) {
            return node("Feedback")
                    .field("types", list(feedback.types(), typeText))
                    .fieldUnless(!isStored, "labels", texts(feedback.labels()))
                    .end();
        } else if (plan instanceof PlanNode.UserOperator operator) {
            return node("UserOperator")
                    .field("input", encode(operator.input()))
                    .field("function", user(operator.function()))
                    .field(
                            "partition",
                            numbers(operator.function().declaration().partition()))
                    .field("types", list(operator.types(), typeText))
                    .field("lookups", list(operator.lookups(), this::encode))
                    .end();
        }
        return ofPassThrough(plan);
    }

    private String ofPassThrough(PlanNode plan) {
        if (plan instanceof PlanNode.Filter filter) {
            return node("Filter")
                    .field("input", encode(filter.input()))
                    .field("condition", expressions.of(filter.condition()))
                    .end();
        } else if (plan instanceof PassThrough.Shared shared) {
            return node("Shared")
                    .field("input", encode(shared.input()))
                    .field("number", shared.number())
                    .end();
        } else if (plan instanceof PassThrough.Unnest unnest) {
            return node("Unnest")
                    .field("input", encode(unnest.input()))
                    .field("arrays", numbers(unnest.arrays()))
                    .end();
        } else if (plan instanceof PassThrough.Repeat repeat) {
            return node("Repeat")
                    .field("input", encode(repeat.input()))
                    .field("times", repeat.times())
                    .end();
        } else if (plan instanceof PassThrough.Copies copies) {
            return node("Copies")
                    .field("input", encode(copies.input()))
                    .field("columns", numbers(copies.columns()))
                    .end();
        } else if (plan instanceof PassThrough.TopK top) {
            return node("TopK")
                    .field("input", encode(top.input()))
                    .field("partition", numbers(top.partition()))
                    .field("order", list(top.order(), PlanEncoding::sortKey))
                    .field("count", top.count())
                    .field("skips", top.skips())
                    .end();
        } else if (plan instanceof PassThrough.Window window) {
            return node("Window")
                    .field("input", encode(window.input()))
                    .field("partition", numbers(window.partition()))
                    .field("order", list(window.order(), PlanEncoding::sortKey))
                    .field("ties", list(window.ties(), PlanEncoding::sortKey))
                    .field("frame", frame(window.frame()))
                    .field("calls", list(window.calls(), PlanEncoding::call))
                    .end();
        } else if (plan instanceof PassThrough.Threshold threshold) {
            return node("Threshold")
                    .field("input", encode(threshold.input()))
                    .field("column", threshold.column())
                    .field("comparison", tag(threshold.comparison()))
                    .field("source", encode(threshold.source()))
                    .field("bound", expressions.of(threshold.bound()))
                    .end();
        } else if (plan instanceof PassThrough.Unique unique) {
            return node("Unique")
                    .field("input", encode(unique.input()))
                    .field("key", numbers(unique.key()))
                    .field("names", texts(unique.names()))
                    .end();
        }
        throw unencoded(plan);
    }

    private static String call(WindowCall call) {
        if (call instanceof AggregateCall aggregate) {
            return node("AggregateCall")
                    .field(
                            "function",
                            aggregate.function() instanceof UserAggregate own
                                    ? user(own.function())
                                    : tag((AggregateFunction) aggregate.function()))
                    .field("arguments", numbers(aggregate.arguments()))
                    .field("gate", gate(aggregate.gate()))
                    .field("distinct", aggregate.distinct())
                    .field("order", list(aggregate.order(), PlanEncoding::sortKey))
                    .fieldUnless(
                            aggregate.collation().isCodePoint(),
                            "collation",
                            aggregate.collation().signature())
                    .end();
        } else if (call instanceof WindowCall.Pick pick) {
            return node("Pick")
                    .field("column", pick.column())
                    .field("nth", pick.nth())
                    .field("fromEnd", pick.fromEnd())
                    .end();
        } else if (call instanceof WindowCall.Ranking ranking) {
            return tag(ranking);
        }
        throw unencoded(call);
    }

    private static String user(RegisteredFunction function) {
        return user(function.declaration().name(), function.declaration().version());
    }

    static String user(String name, String version) {
        return node("UserFunction")
                .field("name", name)
                .field("version", version)
                .end();
    }

    private static String gate(OptionalInt gate) {
        return gate.isPresent() ? "OptionalInt[" + gate.getAsInt() + "]" : "OptionalInt.empty";
    }

    private static String collations(Map<Integer, TextOrder> byPlace) {
        return EncodedText.map(new TreeMap<>(byPlace), place -> Integer.toString(place), TextOrder::signature);
    }

    private static String joinKey(JoinKey key) {
        return node("JoinKey")
                .field("left", key.left())
                .field("right", key.right())
                .field("nullsMatch", key.nullsMatch())
                .end();
    }

    private static String sortKey(SortKey key) {
        return node("SortKey")
                .field("column", key.column())
                .field("descending", key.descending())
                .field("nullsFirst", key.nullsFirst())
                .fieldUnless(
                        key.collation().isCodePoint(),
                        "collation",
                        key.collation().signature())
                .end();
    }

    private static String frame(Frame frame) {
        return node("Frame")
                .field("countsPeers", frame.countsPeers())
                .field("start", optional(frame.start(), PlanEncoding::edge))
                .field("end", edge(frame.end()))
                .field("reversed", frame.reversed())
                .end();
    }

    private static String edge(Frame.Edge edge) {
        if (edge instanceof Frame.Steps steps) {
            return node("Steps").field("count", steps.count()).end();
        } else if (edge instanceof Frame.Value value) {
            return node("Value").field("column", value.column()).end();
        }
        throw unencoded(edge);
    }

    private static String tag(JoinKind kind) {
        return switch (kind) {
            case INNER -> "INNER";
            case LEFT -> "LEFT";
            case RIGHT -> "RIGHT";
            case FULL -> "FULL";
        };
    }

    private static String tag(Comparison comparison) {
        return switch (comparison) {
            case EQUAL -> "EQUAL";
            case NOT_EQUAL -> "NOT_EQUAL";
            case LESS -> "LESS";
            case LESS_OR_EQUAL -> "LESS_OR_EQUAL";
            case GREATER -> "GREATER";
            case GREATER_OR_EQUAL -> "GREATER_OR_EQUAL";
        };
    }

    private static String tag(WindowCall.Ranking ranking) {
        return switch (ranking) {
            case ROW_NUMBER -> "ROW_NUMBER";
            case RANK -> "RANK";
            case DENSE_RANK -> "DENSE_RANK";
        };
    }

    private static String tag(AggregateFunction function) {
        return switch (function) {
            case COUNT -> "COUNT";
            case SUM -> "SUM";
            case AVG -> "AVG";
            case MIN -> "MIN";
            case MAX -> "MAX";
            case BOOL_AND -> "BOOL_AND";
            case BOOL_OR -> "BOOL_OR";
            case VAR_SAMP -> "VAR_SAMP";
            case VAR_POP -> "VAR_POP";
            case STDDEV_SAMP -> "STDDEV_SAMP";
            case STDDEV_POP -> "STDDEV_POP";
            case STRING_AGG -> "STRING_AGG";
            case ARRAY_AGG -> "ARRAY_AGG";
            case JSONB_AGG -> "JSONB_AGG";
            case JSONB_OBJECT_AGG -> "JSONB_OBJECT_AGG";
            case JSON_AGG -> "JSON_AGG";
            case JSON_OBJECT_AGG -> "JSON_OBJECT_AGG";
        };
    }

    static IllegalArgumentException unencoded(Object part) {
        return new IllegalArgumentException("the encoding of plans has no tag for " + part);
    }
}
