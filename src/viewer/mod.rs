use crate::runtime::{Launch, Observer};
pub struct Options {
    pub launch: Launch,
    pub open_gpu: Box<dyn Fn() -> crate::Result<crate::Gpu> + Send>,
    pub rate: Option<f64>,
    pub ticks: Option<u64>,
    pub size: [u32; 2],
    pub say: fn(&str),
    pub interrupted: fn() -> bool,
}
pub fn run(_: Options, _: &mut dyn Observer) -> crate::Result<()> {
    Err(crate::Error::Input("no window yet".into()))
}
