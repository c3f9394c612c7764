//! The ixa adapter, against a plain `Context::execute`.

#[allow(dead_code)]
#[path = "../../examples/ixa/model.rs"]
mod epidemic;

use std::sync::{Arc, Mutex};

use epidemic::{Fault, Health, Parameters, Person, count};
use ixa::ExecutionPhase;
use ixa::prelude::*;
use simwarden::adapter::ixa::{agents, changes, log_changes, model, time_in_state};
use simwarden::prelude::*;
use simwarden::record::{End, Statistic};

use crate::support::{assert_says, fresh_name};
use crate::{cause, history};

type Diary = Arc<Mutex<Vec<(&'static str, f64, u64)>>>;
type Setup = fn(&mut Context);

define_rng!(DiaryRng);
define_data_plugin!(Events, Diary, Diary::default());

fn note(event: &'static str) -> impl Fn(&mut Context) {
    move |context| {
        let entry =
            (event, context.get_current_time(), context.sample_range(DiaryRng, 0..u64::MAX));
        context.get_data(Events).lock().unwrap().push(entry);
    }
}

/// Plans on and off the grid, in each phase, and at shutdown.
fn busy(context: &mut Context) {
    for time in [0.0, 0.5, 1.0, 2.0, 2.5, 3.0, 4.5] {
        context.add_plan(time, move |context| {
            context.queue_callback(note("callback"));
            context.add_plan_with_phase(time, note("last"), ExecutionPhase::Last);
        });
    }
    context.add_periodic_plan_with_phase(0.5, note("report"), ExecutionPhase::Last);
    context.add_shutdown_plan(note("shutdown"));
}

fn tester(setup: Setup) -> Tester<Context> {
    let init = move |context: &mut Context| {
        setup(context);
        busy(context);
        Ok(())
    };
    Tester::new(&fresh_name(), move |seed| model(seed, 1.0, init))
}

fn diary(context: &Context) -> Vec<(&'static str, f64, u64)> {
    context.get_data(Events).lock().unwrap().clone()
}

#[test]
fn a_run_equals_the_native_one_however_it_ends() {
    let endings: [(Setup, usize); 8] = [
        (|_| {}, 5),
        (|context| _ = context.add_plan(2.0, Context::shutdown), 2),
        (|context| _ = context.add_plan(2.5, Context::shutdown), 3),
        (|context| _ = context.add_plan(2.0, Context::abort), 2),
        (|context| _ = context.add_plan(2.5, Context::abort), 3),
        (|context| _ = context.schedule_shutdown(100.0), 5),
        (|context| context.shutdown(), 0),
        (|context| context.set_start_time(-2.0), 7),
    ];
    for (seed, (setup, last_step)) in (0..).zip(endings) {
        let mut native = Context::new();
        native.init_random(seed);
        setup(&mut native);
        let start = native.get_current_time();
        busy(&mut native);
        native.execute();
        let whole = diary(&native);

        let (end, mut steps) =
            history(tester(setup), seed, |context| (diary(context), context.get_current_time()));
        assert_eq!((end, steps.len()), (End::Over, last_step + 1), "ending {seed}");
        assert_eq!(steps.pop(), Some((whole.clone(), native.get_current_time())), "ending {seed}");
        for (step, (so_far, _)) in steps.into_iter().enumerate() {
            let due = whole.iter().copied().filter(|(_, time, _)| *time <= start + step as f64);
            assert_eq!(so_far, Vec::from_iter(due), "ending {seed}, step {step}");
        }
    }
}

#[test]
fn the_limit_of_steps_stops_the_engine() {
    let (end, diaries) =
        history(tester(|_| {}).steps(2), 1, |context| context.get_data(Events).clone());
    assert_eq!((end, diaries.len()), (End::Completed, 3));
    assert_eq!(diaries[0].lock().unwrap().last().unwrap().1, 2.0);
}

#[test]
fn an_epidemic_ends_as_it_does_natively() {
    let parameters = Parameters { population: 100, days: 30.0, fault: Fault::None };
    let census = |context: &Context| {
        let people = context.get_entity_iterator::<Person>();
        Vec::from_iter(people.map(|person| context.get_property::<Person, Health>(person)))
    };
    let mut native = Context::new();
    native.init_random(5);
    epidemic::init(&mut native, parameters).unwrap();
    native.execute();

    let run = move |seed| model(seed, 1.0, move |context| Ok(epidemic::init(context, parameters)?));
    let living = agents::<Person, Health>().only(|health| *health != Health::Dead);
    let tester = Tester::new(&fresh_name(), run).steps(30).track(living.each("living", |_| 1));
    let (end, censuses) = history(tester.clone(), 5, census);
    assert_eq!((end, censuses.last()), (End::Completed, Some(&census(&native))));
    assert!(count(&native, Health::Dead) > 0);
    let run = tester.runs(1).make_runs().unwrap().remove(0);
    assert_eq!(run.get("living", Statistic::Count), Some(100.0));
}

#[test]
fn a_replaced_seed_fails_the_run() {
    let setups: [Setup; 3] = [
        |context| context.init_random(42),
        |context| {
            context.init_random(42);
            note("drawn")(context);
            context.init_random(1);
        },
        |context| _ = context.add_plan(0.0, |context| context.init_random(42)),
    ];
    for setup in setups {
        assert_says(cause(&history(tester(setup), 1, |_| ()).0), "a seed that is not the run's");
    }
    assert_eq!(history(tester(setups[0]), 42, |_| ()).0, End::Over);
    assert_eq!(history(tester(setups[2]), 42, |_| ()).0, End::Over);
}

#[test]
fn a_set_up_that_passes_the_runs_seed_runs_as_it_does_natively() {
    let setups: [Setup; 2] = [
        |context| {
            note("before")(context);
            context.init_random(42);
        },
        |context| {
            *context = Context::new();
            context.init_random(42);
        },
    ];
    for setup in setups {
        let mut native = Context::new();
        native.init_random(42);
        setup(&mut native);
        busy(&mut native);
        native.execute();
        assert_eq!(history(tester(setup), 42, diary).1.pop(), Some(diary(&native)));
    }
    let panics = history(tester(|_| panic!("no town")), 1, |_| ()).0;
    assert_says(cause(&panics), "no town");
}

#[test]
fn a_stay_between_two_samples_is_counted_and_timed() {
    let init = |context: &mut Context| {
        log_changes::<Person, Health>(context);
        context.add_plan(1.0, |context| {
            context.add_entity(Person).unwrap();
            let person = context.add_entity(Person).unwrap();
            for (time, health) in
                [(3.0, Health::Infected), (4.0, Health::Infected), (8.0, Health::Recovered)]
            {
                context.add_plan(time, move |context| context.set_property(person, health));
            }
        });
        Ok(())
    };
    let tester = Tester::new(&fresh_name(), move |seed| model(seed, 10.0, init))
        .track(changes::<Person, Health>().actions("incidence"))
        .track(changes::<Person, Health>().each("who", |event| event.actor))
        .track(time_in_state::<Person, Health>("days"));
    let run = tester.runs(1).make_runs().unwrap().remove(0);
    assert_eq!(run.metric("incidence=Susceptible to Infected").unwrap().count, 1);
    assert!(run.metric("incidence=Infected to Infected").is_none());
    let means =
        ["days.Susceptible", "days.Infected", "who"].map(|name| run.get(name, Statistic::Mean));
    assert_eq!(means, [Some(2.0), Some(5.0), Some(1.0)]);
    let unlogged = self::tester(|_| {}).track(time_in_state::<Person, Health>("days"));
    assert_says(cause(&history(unlogged, 1, |_| ()).0), "call `log_changes::<_, Health>(context)`");
}

#[test]
fn a_bad_interval_is_refused() {
    for interval in [0.0, -1.0, f64::NAN] {
        let tester = Tester::new(&fresh_name(), move |seed| model(seed, interval, |_| Ok(())));
        assert_says(cause(&history(tester, 1, |_| ()).0), "must be a positive number");
    }
}

#[test]
fn reports_of_parallel_runs_do_not_collide() {
    #[derive(serde::Serialize)]
    struct Row {
        cases: u32,
    }
    define_report!(Row);
    // ixa refuses to overwrite a report, so a shared folder would fail the second run.
    let reporting = |context: &mut Context| {
        context.add_report::<Row>("simwarden-cases").unwrap();
        context.send_report(Row { cases: 1 });
    };
    let seeding_late = move |seed| {
        model(seed, 1.0, move |context| {
            reporting(context);
            context.init_random(seed);
            Ok(())
        })
    };
    Tester::new(&fresh_name(), seeding_late)
        .steps(0)
        .runs(2)
        .fact(always("runs", |_: &Context| true))
        .assert();
    tester(reporting).runs(8).threads(2).fact(always("runs", |_: &Context| true)).assert();
    assert!(!std::path::Path::new("simwarden-cases.csv").exists());
}
