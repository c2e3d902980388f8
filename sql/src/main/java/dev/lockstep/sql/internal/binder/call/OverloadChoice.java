package dev.lockstep.sql.internal.binder.call;

import dev.lockstep.expressions.internal.TypePattern;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** PostgreSQL's way to choose among the overloads of a name. Each step narrows the candidates, until one is left. */
final class OverloadChoice {
    private static final Set<Kind> PREFERRED =
            EnumSet.of(Kind.BOOLEAN, Kind.DOUBLE, Kind.TEXT, Kind.TIMESTAMPTZ, Kind.INTERVAL);

    private enum Category {
        BOOLEAN,
        NUMBER,
        STRING,
        MOMENT,
        SPAN,
        ARRAY,
        PSEUDO,
        OTHER
    }

    /** Empty for an untyped literal. */
    private final List<Optional<Type>> types;

    private List<OverloadCandidate> candidates;

    private OverloadChoice(String name, List<BoundValue> arguments) {
        types = arguments.stream()
                .map(argument -> argument.untyped()
                        ? Optional.<Type>empty()
                        : Optional.of(argument.type().plain()))
                .toList();
        candidates = Functions.named(name).stream()
                .flatMap(overload -> OverloadCandidate.of(overload, types).stream())
                .toList();
    }

    /** The best candidates for a function: one if all is well. */
    static List<OverloadCandidate> ofFunction(String name, List<BoundValue> arguments) {
        return new OverloadChoice(name, arguments).narrow();
    }

    /** The same for an operator, whose untyped operand first tries the type of the other. */
    static List<OverloadCandidate> ofOperator(String symbol, List<BoundValue> operands) {
        OverloadChoice choice = new OverloadChoice(symbol, operands);
        if (operands.size() == 2 && operands.get(0).untyped() != operands.get(1).untyped()) {
            TypePattern other = new TypePattern.Exact(choice.knownTypes().get(0));
            choice.prefer(candidate -> candidate.parameter(0).equals(other)
                    && candidate.parameter(1).equals(other));
        }
        return choice.narrow();
    }

    private List<OverloadCandidate> narrow() {
        keepMost(this::isExact);
        keepMost((parameter, index) -> isExact(parameter, index) || isPreferredConversion(parameter, index));
        guessCategories();
        List<Type> known = knownTypes();
        if (known.size() == 1) {
            List<Optional<Type>> alike = Collections.nCopies(types.size(), Optional.of(known.get(0)));
            prefer(candidate ->
                    OverloadCandidate.of(candidate.overload(), alike).isPresent());
        }
        return candidates;
    }

    private List<Type> knownTypes() {
        return types.stream().flatMap(Optional::stream).distinct().toList();
    }

    private boolean isExact(TypePattern parameter, int index) {
        return types.get(index)
                .map(TypePattern.Exact::new)
                .filter(parameter::equals)
                .isPresent();
    }

    private boolean isPreferredConversion(TypePattern parameter, int index) {
        return isPreferred(parameter)
                && types.get(index)
                        .filter(type -> category(type.kind()) == category(parameter))
                        .isPresent();
    }

    /** An untyped literal is a string if any candidate takes one there, or else of the category on which all agree. */
    private void guessCategories() {
        Predicate<OverloadCandidate> fits = candidate -> true;
        for (int index : IntStream.range(0, types.size())
                .filter(i -> types.get(i).isEmpty())
                .toArray()) {
            List<TypePattern> offered = candidates.stream()
                    .map(candidate -> candidate.parameter(index))
                    .toList();
            List<Category> categories =
                    offered.stream().map(OverloadChoice::category).distinct().toList();
            if (categories.size() != 1 && !categories.contains(Category.STRING)) {
                return;
            }
            Category chosen = categories.size() == 1 ? categories.get(0) : Category.STRING;
            boolean hasPreferred = offered.stream().anyMatch(each -> category(each) == chosen && isPreferred(each));
            fits = fits.and(candidate -> category(candidate.parameter(index)) == chosen
                    && (!hasPreferred || isPreferred(candidate.parameter(index))));
        }
        prefer(fits);
    }

    private void keepMost(BiPredicate<TypePattern, Integer> isGood) {
        ToLongFunction<OverloadCandidate> score = candidate -> IntStream.range(0, types.size())
                .filter(index -> isGood.test(candidate.parameter(index), index))
                .count();
        long best = candidates.stream().mapToLong(score).max().orElse(0);
        prefer(candidate -> score.applyAsLong(candidate) == best);
    }

    /** Keeps the candidates that pass a test, unless none does. */
    private void prefer(Predicate<OverloadCandidate> test) {
        List<OverloadCandidate> passing = candidates.stream().filter(test).toList();
        candidates = passing.isEmpty() ? candidates : passing;
    }

    private static boolean isPreferred(TypePattern pattern) {
        return pattern instanceof TypePattern.Exact exact
                && PREFERRED.contains(exact.type().kind());
    }

    private static Category category(TypePattern pattern) {
        return pattern instanceof TypePattern.Exact exact
                ? category(exact.type().kind())
                : Category.PSEUDO;
    }

    private static Category category(Kind kind) {
        return switch (kind) {
            case BOOLEAN -> Category.BOOLEAN;
            case SMALLINT, INTEGER, BIGINT, NUMERIC, REAL, DOUBLE -> Category.NUMBER;
            case TEXT, CHAR -> Category.STRING;
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> Category.MOMENT;
            case INTERVAL -> Category.SPAN;
            case ARRAY -> Category.ARRAY;
            case UUID, BYTEA, JSON, JSONB, ENUM, OTHER -> Category.OTHER;
        };
    }
}
