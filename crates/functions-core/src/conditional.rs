//! Functions that give one of their arguments.

use staffa_columns::{Column, Dictionary};
use staffa_expr::{Bounding, Call, Expr, Resolved, Scalar, ShortCircuit};
use staffa_types::{DataType, Result, bail, common_supertype};

use crate::compare::Operator;
use crate::compare::kernels::same_type;
use crate::logic::fold;
use crate::select::{choices, first_match, select};

pub(crate) fn functions() -> Vec<Scalar> {
    let branching = |name| Scalar::new(name).handles_nulls().short_circuit(ShortCircuit::Branches);
    vec![
        branching("if")
            .any_case()
            .doc("`then` where `condition` is true, and `otherwise` where it is zero or NULL.")
            .example("if(1 > 2, 'yes', 'no')", "no")
            .bind(|call| call.expect_count(3..=3).and_then(|()| bind_branches(call))),
        branching("multiIf")
            .alias("caseWithoutExpression")
            .exact_result_type()
            .doc("Takes pairs of a condition and a value, then a default. Gives the first value whose condition holds.")
            .example("multiIf(0, 'a', 1, 'b', 'c')", "b")
            .bind(bind_branches),
        Scalar::new("caseWithExpression")
            .handles_nulls()
            .doc("`CASE x WHEN a THEN b ... ELSE c END`. Here NULL matches NULL.")
            .example("CASE 2 WHEN 1 THEN 'one' WHEN 2 THEN 'two' END", "two")
            .bind(bind_case),
        extreme("least", Operator::Less)
            .doc("The smallest argument. NULL and NaN count only if there is nothing else.")
            .example("least(3, NULL, -1)", "-1"),
        extreme("greatest", Operator::Greater)
            .doc("The largest argument. NULL and NaN count only if there is nothing else.")
            .example("greatest(3, NULL, -1)", "3"),
    ]
}

/// Converts an argument to exactly this type, but leaves it LowCardinality, which only shapes the result's type.
pub(crate) fn coerce(call: &mut Call<'_>, index: usize, to: &DataType) -> Result<()> {
    if call.data_type(index) != to {
        call.arguments[index] = call.environment.cast(call.arguments[index].clone(), to)?;
    }
    Ok(())
}

fn bind_branches(call: &mut Call<'_>) -> Result<Resolved> {
    let count = call.arguments.len();
    if count < 3 || count.is_multiple_of(2) {
        bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function {} needs an odd number of arguments, at least 3", call.name);
    }
    let (conditions, branches): (Vec<_>, Vec<_>) = (0..count).partition(|index| index % 2 == 0 && index + 1 < count);
    call.sign_large_constants(branches.iter().copied())?;
    let result = common_supertype(&branches.iter().map(|index| call.data_type(*index).clone()).collect::<Vec<_>>())?;
    for index in &conditions {
        call.arguments[*index] = call.environment.condition(call.arguments[*index].clone())?;
    }
    branches.iter().try_for_each(|index| coerce(call, *index, &result))?;
    // Constant strings become one dictionary for the whole query, and no text is copied.
    let constants: Option<Vec<_>> = branches.iter().map(|index| call.arguments[*index].as_constant()).collect();
    let dictionary = constants.filter(|_| *result.base() == DataType::String).map(Column::concat).map(Dictionary::new);
    let varies = conditions.iter().any(|index| call.arguments[*index].as_constant().is_none());
    let result = if dictionary.is_some() && varies { result.low_cardinality() } else { result };
    Ok(Resolved::new(result, move |arguments, rows| {
        let masks: Vec<_> = conditions.iter().map(|index| arguments[*index].mask()).collect();
        Ok(match &dictionary {
            Some(dictionary) => Column::coded(choices(&masks, rows).into(), dictionary.clone()),
            None => first_match(&masks, &branches.iter().map(|index| &arguments[*index]).collect::<Vec<_>>(), rows),
        })
    }))
}

fn bind_case(call: &mut Call<'_>) -> Result<Resolved> {
    call.expect_count(4..)?;
    let (environment, subject) = (call.environment, &call.arguments[0]);
    let mut arguments = call.arguments[1..].to_vec();
    for [candidate, _] in arguments.as_chunks_mut().0 {
        let mut matches = environment.call("equals", vec![subject.clone(), candidate.clone()])?;
        if subject.data_type().is_nullable() && candidate.data_type().is_nullable() {
            let is_null = |expr: &Expr| environment.call("isNull", vec![expr.clone()]);
            let both_null = environment.call("and", vec![is_null(subject)?, is_null(candidate)?])?;
            matches = environment.call("or", vec![matches, both_null])?;
        }
        *candidate = matches;
    }
    let chosen = environment.call("multiIf", arguments)?;
    let result = chosen.data_type().without_low_cardinality().clone();
    environment.cast(chosen, &result).map(Resolved::Rewrite)
}

fn extreme(name: &'static str, beats: Operator) -> Scalar {
    Scalar::new(name).any_case().handles_nulls().bind(move |call| {
        call.expect_count(1..)?;
        let types = call.data_types();
        let common = common_supertype(&decimals_as_floats_if_mixed(&types))?;
        (0..types.len()).try_for_each(|index| coerce(call, index, &common))?;
        // Of a UInt64 and an Int64, the least fits in Int64 and the greatest in UInt64.
        if let [DataType::UInt64, DataType::Int64] | [DataType::Int64, DataType::UInt64] = types[..] {
            let wide = call.environment.call(name, call.arguments.clone())?;
            let narrow = if beats == Operator::Less { DataType::Int64 } else { DataType::UInt64 };
            return call.environment.cast(wide, &narrow).map(Resolved::Rewrite);
        }
        let has_floats = common.base().is_float();
        let keeps_order = !has_floats && (common.primitive().is_some() || common == DataType::String);
        Ok(Resolved::new(common, move |arguments, _| {
            arguments[1..].iter().try_fold(arguments[0].clone(), |best, next| better(beats, &best, next, has_floats))
        })
        .bounding(if keeps_order { Bounding::Increasing } else { Bounding::Unknown }))
    })
}

/// A Decimal and a float have no common type, but `least` and `greatest` take them as Float64.
fn decimals_as_floats_if_mixed(types: &[DataType]) -> Vec<DataType> {
    let has_float = types.iter().any(|one| one.base().is_float());
    let convert = |one: &DataType| match (has_float && one.base().is_decimal(), one.is_nullable()) {
        (false, _) => one.clone(),
        (true, false) => DataType::Float64,
        (true, true) => DataType::Float64.nullable(),
    };
    types.iter().map(convert).collect()
}

fn better(beats: Operator, best: &Column, next: &Column, has_floats: bool) -> Result<Column> {
    let ((best_nulls, best_values), (next_nulls, next_values)) = (best.split_nulls(), next.split_nulls());
    let mut replace = same_type(beats, &next_values, &best_values)?.mask().to_vec();
    let is_nan = has_floats.then(|| same_type(Operator::NotEquals, &best_values, &best_values)).transpose()?;
    for missing in is_nan.map(|is_nan| is_nan.mask()).iter().chain(&best_nulls) {
        fold(&mut replace, missing, |a, b| a | b);
    }
    if let Some(nulls) = next_nulls {
        fold(&mut replace, &nulls, |a, null| a & (null ^ 1));
    }
    Ok(select(&replace, next, best))
}
