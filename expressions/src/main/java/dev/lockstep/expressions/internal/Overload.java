package dev.lockstep.expressions.internal;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.calendar.ZonedText;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Layout;
import dev.lockstep.format.internal.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One entry in the table of functions: its signature and result, what a planner may assume of it, and its loop. */
public final class Overload {
    private final Signature signature;
    private final TypePattern result;
    private final boolean givesNull;
    private final boolean strict;
    private final Predicate<List<Expression>> canFail;
    private final List<Check> checks;
    private final Map<CallLocale.Need, Predicate<List<Expression>>> needs;
    private final CallLocale locale;
    private final BiFunction<List<Type>, CallLocale, ColumnLoop> loop;

    /** Fails for arguments at these indexes that are wrong whatever the others are. It reads no others. */
    private record Check(List<Integer> indexes, Function<Arguments, ?> test) {
        boolean readsConstants(List<Expression> operands) {
            return indexes.stream().map(operands::get).allMatch(Overload::isConstant);
        }

        Optional<LockstepException> fault(List<Expression> operands) {
            Block[] blocks = new Block[operands.size()];
            for (int index : indexes) {
                blocks[index] = new Evaluator(Batch.singleRow(0)).evaluate(operands.get(index));
                if (blocks[index].isNull(0)) {
                    return Optional.ofNullable(blocks[index].error(0));
                }
            }
            try {
                Object unused = test.apply(new Arguments(typesOf(operands), blocks, CallLocale.NEUTRAL));
                return Optional.empty();
            } catch (LockstepException fault) {
                return Optional.of(fault);
            }
        }
    }

    Overload(
            Signature signature,
            TypePattern result,
            boolean givesNull,
            BiFunction<List<Type>, CallLocale, ColumnLoop> loop) {
        this(signature, result, givesNull, true, operands -> true, List.of(), Map.of(), CallLocale.NEUTRAL, loop);
    }

    private Overload(
            Signature signature,
            TypePattern result,
            boolean givesNull,
            boolean strict,
            Predicate<List<Expression>> canFail,
            List<Check> checks,
            Map<CallLocale.Need, Predicate<List<Expression>>> needs,
            CallLocale locale,
            BiFunction<List<Type>, CallLocale, ColumnLoop> loop) {
        this.signature = signature;
        this.result = result;
        this.givesNull = givesNull;
        this.strict = strict;
        this.canFail = canFail;
        this.checks = checks;
        this.needs = needs;
        this.locale = locale;
        this.loop = loop;
    }

    /** A function that has a result for all arguments. */
    public static Overload total(String name, List<Kind> parameters, Kind result, ColumnLoop loop) {
        return partial(name, parameters, result, loop).total();
    }

    /** A function that raises an error for some arguments. */
    public static Overload partial(String name, List<Kind> parameters, Kind result, ColumnLoop loop) {
        return Signature.define(name, parameters).loops(TypePattern.of(result), locale -> loop);
    }

    /** The same function, which never fails once its {@linkplain #checking check} has passed. */
    public Overload total() {
        return totalIf(operands -> true);
    }

    public Overload totalIf(Predicate<List<Expression>> safe) {
        return new Overload(signature, result, givesNull, strict, safe.negate(), checks, needs, locale, loop);
    }

    /** The same function, called for null arguments too. */
    public Overload seeingNulls() {
        return new Overload(signature, result, givesNull, false, canFail, checks, needs, locale, loop);
    }

    /** The same function, with a test of its pattern, unit or the like that can run before there is any row. */
    public Overload checking(Function<Arguments, ?> test, Integer... indexes) {
        List<Check> more = Stream.concat(checks.stream(), Stream.of(new Check(List.of(indexes), test)))
                .toList();
        return new Overload(signature, result, givesNull, strict, canFail, more, needs, locale, loop);
    }

    /** The same function under another name. */
    public Overload named(String name) {
        Signature alias = new Signature(name, signature.parameters(), signature.isVariadic(), signature.defaults());
        return new Overload(alias, result, givesNull, strict, canFail, checks, needs, locale, loop);
    }

    /** The same function, whose result depends on more than its arguments. */
    public Overload needing(CallLocale.Need need) {
        return needing(need, operands -> true);
    }

    public Overload needing(CallLocale.Need need, Predicate<List<Expression>> when) {
        Map<CallLocale.Need, Predicate<List<Expression>>> more = new HashMap<>(needs);
        more.put(need, when);
        return new Overload(signature, result, givesNull, strict, canFail, checks, more, locale, loop);
    }

    /** The same function, which writes its arguments as text or JSON. */
    public Overload printing() {
        return needing(
                CallLocale.Need.ZONE,
                operands -> operands.stream().map(Expression::type).anyMatch(ZonedText::dependsOnZone));
    }

    public boolean needs(CallLocale.Need need, List<Expression> operands) {
        return needs.containsKey(need) && needs.get(need).test(operands);
    }

    /** The same function in another zone or collation. */
    public Overload in(CallLocale newLocale) {
        return new Overload(signature, result, givesNull, strict, canFail, checks, needs, newLocale, loop);
    }

    public CallLocale locale() {
        return locale;
    }

    public String name() {
        return signature.name();
    }

    /** The version of a user's Java function. A built-in function has none. */
    public Optional<String> userVersion() {
        return loop instanceof UserCalls.Body body ? Optional.of(body.version()) : Optional.empty();
    }

    ColumnLoop loopFor(List<Type> types) {
        return loop.apply(types, locale);
    }

    public Signature signature() {
        return signature;
    }

    public TypePattern result() {
        return result;
    }

    /** Whether any null argument makes the result null. */
    public boolean isStrict() {
        return strict;
    }

    /** Whether the result can be null though no argument is. */
    public boolean canGiveNull() {
        return givesNull;
    }

    Type resultType(List<Expression> operands) {
        if (!(result instanceof TypePattern.Open open)) {
            return ((TypePattern.Exact) result).type();
        }
        Type element = signature.elementType(operands);
        return open.isArray() ? Type.arrayOf(element) : element;
    }

    public boolean canFailOn(List<Expression> operands) {
        return canFail.test(operands)
                || checks.stream()
                        .anyMatch(check -> !check.readsConstants(operands)
                                || check.fault(operands).isPresent());
    }

    /** The error that constant arguments would raise in every row. */
    public Optional<LockstepException> faultOfConstants(List<Expression> operands) {
        return checks.stream()
                .filter(check -> check.readsConstants(operands))
                .flatMap(check -> check.fault(operands).stream())
                .findFirst();
    }

    private static boolean isConstant(Expression operand) {
        return operand.operands().isEmpty()
                ? operand instanceof Expression.Literal
                : !UserCalls.isUserCall(operand) && operand.operands().stream().allMatch(Overload::isConstant);
    }

    public Block apply(List<Expression> operands, Block[] arguments, int size) {
        Layout layout = resultType(operands).layout();
        ColumnLoop typed = loopFor(typesOf(operands));
        return strict ? typed.apply(arguments, layout, size) : typed.applyToNulls(arguments, layout, size);
    }

    private static List<Type> typesOf(List<Expression> operands) {
        List<Type> types = new ArrayList<>(operands.size());
        operands.forEach(operand -> types.add(operand.type()));
        return types;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Overload overload
                && loop.equals(overload.loop)
                && name().equals(overload.name())
                && locale.equals(overload.locale);
    }

    @Override
    public int hashCode() {
        return name().hashCode();
    }

    @Override
    public String toString() {
        return signature.toString();
    }
}
