use super::*;

fn life(ticks: u64, seeds: u32) -> Sweep {
    let settings = SweepSettings {
        vary: vec![("density".into(), vec![0.2.into(), 0.4.into()])],
        seeds,
        ticks: Some(ticks),
        measure: vec!["census.alive".into()],
        average_from: None,
    };
    Sweep::new(Pipeline::builtin("life").set("size", 8).load().unwrap(), settings).unwrap()
}

#[test]
fn runs_side_by_side_take_fewer_submissions_and_give_the_same_rows() {
    let gpu = Gpu::new().unwrap();
    let sweep = life(3, 4);
    let mut builds = Builds::new(&sweep, &gpu);
    let mut rows_and_submissions = |side_by_side: usize| {
        let gpu = gpu.sharing_submissions();
        let mut runs = Vec::new();
        for row in (0..sweep.runs()).map(|run| sweep.blank_row(run)) {
            let build = block_on(builds.for_values(&row.values));
            runs.push(run::run(&gpu, &sweep.settings, build, row, &|| false));
        }
        let rows = futures_util::stream::iter(runs).buffered(side_by_side).map(Result::unwrap);
        (block_on(rows.collect::<Vec<_>>()), gpu.shared_submissions())
    };
    let (alone, many) = rows_and_submissions(1);
    let (together, few) = rows_and_submissions(8);
    assert_eq!(alone, together);
    assert!(3 * few < many, "{few} and {many} submissions");
}

#[test]
fn runs_that_differ_in_no_size_share_one_build() {
    let gpu = Gpu::new().unwrap();
    let mut sweep = life(1, 1);
    sweep.settings.vary.push(("size".into(), vec![8.into(), 9.into()]));
    let mut builds = Builds::new(&sweep, &gpu);
    let built =
        [0, 1, 2, 3].map(|run| block_on(builds.for_values(&sweep.blank_row(run).values)).unwrap().prepared.pipeline);
    assert!(built[0].is(&built[2]) && built[1].is(&built[3]) && !built[0].is(&built[1]));
}

#[test]
fn a_stop_gives_up_the_runs_that_are_under_way() {
    let gpu = Gpu::new().unwrap();
    let mut asked = 0;
    let should_stop = || {
        asked += 1;
        asked > 5
    };
    life(u64::MAX, 1).run(&gpu, [0, 1], should_stop, |row| panic!("{row:?}")).unwrap();
    let beyond = life(1, 1).run(&gpu, [2], || false, |_| Ok(())).unwrap_err();
    assert_eq!(beyond.to_string(), "the sweep has 2 runs, so none is number 2");
}
