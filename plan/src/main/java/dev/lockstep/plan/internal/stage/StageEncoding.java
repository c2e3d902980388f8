package dev.lockstep.plan.internal.stage;

import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.plan.internal.EncodedText;
import dev.lockstep.plan.internal.PlanEncoding;
import java.util.List;

/** The stages' part of the stored format that {@link PlanEncoding} describes. */
public final class StageEncoding {
    private StageEncoding() {}

    public static String of(Stage stage, Digest planFingerprint) {
        return EncodedText.texts(List.of(
                stage.view(),
                tag(stage.spread()),
                EncodedText.list(stage.ports(), StageEncoding::port),
                EncodedText.digest(planFingerprint)));
    }

    private static String port(Stage.Port port) {
        return EncodedText.node("Port")
                .field("relation", EncodedText.relation(port.relation()))
                .field("feeds", EncodedText.numbers(port.feeds()))
                .field("key", EncodedText.numbers(port.key()))
                .end();
    }

    private static String tag(Stage.Spread spread) {
        return switch (spread) {
            case IN_PLACE -> "IN_PLACE";
            case BY_KEY -> "BY_KEY";
            case BY_ROW -> "BY_ROW";
            case BY_BUCKET -> "BY_BUCKET";
            case SINGLE -> "SINGLE";
        };
    }
}
