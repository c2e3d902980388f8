package dev.lockstep.core;

import dev.lockstep.plan.internal.Query;
import dev.lockstep.plan.internal.stage.StagingText;

/** How a view would be computed. {@link FlowDefinition#explain()} gives it. The texts are for people, and may change. */
public final class ViewPlan {
    private final String view;
    private final Query query;

    ViewPlan(String view, Query query) {
        this.view = view;
        this.query = query;
    }

    /** The view's name. */
    public String view() {
        return view;
    }

    /** The view's columns, key and operators, with the state that each operator keeps. */
    public String text() {
        return query.explain();
    }

    /** How a Flink cluster would spread the view, or why it cannot. */
    public String flinkStages() {
        return StagingText.of(query);
    }
}
