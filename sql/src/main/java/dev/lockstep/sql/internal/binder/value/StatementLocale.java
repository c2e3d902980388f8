package dev.lockstep.sql.internal.binder.value;

import dev.lockstep.expressions.internal.CallLocale;
import dev.lockstep.expressions.internal.Casts;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.expressions.internal.collation.CollationRule;
import dev.lockstep.expressions.internal.function.datetime.TemplateFunctions;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.FormatSymbols;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.plan.internal.EncodedText;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.LocaleUse;
import dev.lockstep.plan.internal.PlanNode;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The time zone and the collations of one statement. It remembers which of them the statement has needed. */
public final class StatementLocale {
    public final TermCollations derivations;
    private final Supplier<String> zoneName;
    private final Set<CollationRule> ofConstants = new HashSet<>();
    private final Supplier<FormatSymbols> symbols;
    private final Set<String> usedSymbols = new TreeSet<>();
    private @Nullable Zone zone;

    /**
     * @param timeZone holds in place of the source's
     * @param declared the collations that the flow has created
     * @param ignoresMySql whether text is compared exactly, whatever MySQL's collations say
     */
    public StatementLocale(
            SourceLocale source,
            Optional<String> timeZone,
            Function<RelationName, Optional<Collation>> declared,
            boolean ignoresMySql) {
        this.derivations = new TermCollations(source, declared, ignoresMySql);
        this.symbols = source::formatSymbols;
        this.zoneName = () -> timeZone.orElseGet(source::timeZone);
    }

    /** The statement's time zone. Asking for it records that the result depends on it. */
    public Zone zone() {
        if (zone == null) {
            String name = zoneName.get();
            try {
                zone = Zone.ofSetting(name);
            } catch (LockstepException unknown) {
                throw ErrorCode.SQL_UNSUPPORTED
                        .error("the result depends on the source's time zone \"" + name
                                + "\", which Lockstep does not know")
                        .with(Fact.REMEDY, "name it before the statement, as in SET timezone = 'Europe/Oslo';");
            }
        }
        return zone;
    }

    /** The expression with the zone and {@code to_char}'s symbols in each part that depends on them. Under UTC and C it stays as it is. */
    public Expression localized(Expression written) {
        Expression expression =
                written.operands().isEmpty() ? written : withSymbols(Expressions.mapOperands(written, this::localized));
        if (expression instanceof Expression.Cast cast
                && Casts.dependsOnZone(cast.operand().type(), cast.type())) {
            return zone().showsUtc() ? cast : new Expression.Cast(cast.operand(), cast.type(), zone());
        } else if (expression instanceof Expression.Call call
                && call.function().needs(CallLocale.Need.ZONE, call.operands())) {
            // Only to_char can tell GMT from UTC.
            boolean isUtc = zone().showsUtc()
                    && (zone().abbreviation(0).equals("UTC")
                            || !call.function().name().equals("to_char"));
            return isUtc
                    ? call
                    : new Expression.Call(
                            call.function().in(call.function().locale().with(zone())), call.operands());
        }
        return expression;
    }

    private Expression withSymbols(Expression expression) {
        if (expression instanceof Expression.Call call) {
            FormatSymbols written = TemplateFunctions.symbolsOf(call, symbols);
            if (!written.equals(FormatSymbols.C)) {
                usedSymbols.add(EncodedText.symbols(written));
                return new Expression.Call(
                        call.function().in(call.function().locale().with(written)), call.operands());
            }
        }
        return expression;
    }

    /** Reaches the conversions that no term has written, such as those of a UNION's branches. */
    public PlanNode localized(PlanNode written) {
        PlanNode plan = written.mapInputs(this::localized);
        if (plan instanceof PlanNode.Project project) {
            return new PlanNode.Project(project.input(), Lists.map(project.expressions(), this::localized));
        } else if (plan instanceof PlanNode.Filter filter) {
            return new PlanNode.Filter(filter.input(), localized(filter.condition()));
        } else if (plan instanceof PlanNode.Join join) {
            return new PlanNode.Join(
                    join.kind(),
                    join.left(),
                    join.right(),
                    join.keys(),
                    join.condition().map(this::localized));
        }
        return plan;
    }

    /**
     * Records the collations of a constant expression now, because the plan no longer shows them once the constant is
     * folded.
     */
    public void noteIfConstant(Expression expression) {
        if (Expressions.isConstant(expression)) {
            UsedCollations.in(expression).forEach(ofConstants::add);
        }
    }

    /**
     * What a plan's rows depend on. It is refused if this machine lacks any of that.
     *
     * @param written the plan before any rewrite
     */
    public LocaleUse use(PlanNode written, Map<String, Collation> columns) {
        List<CollationRule> rules = Stream.concat(ofConstants.stream(), UsedCollations.in(written))
                .distinct()
                .sorted(Comparator.comparing(CollationRule::name).thenComparing(CollationRule::signature))
                .toList();
        rules.forEach(CollationRule::requireAvailable);
        Optional<Zone> used = Optional.ofNullable(zone);
        return new LocaleUse(
                used.map(Zone::name),
                rules.stream().map(CollationRule::name).distinct().toList(),
                Stream.of(
                                used.filter(each -> !each.showsUtc()).map(EncodedText::zone).stream(),
                                rules.stream().map(CollationRule::signature),
                                usedSymbols.stream())
                        .flatMap(part -> part)
                        .collect(Collectors.joining("; ")),
                columns);
    }
}
